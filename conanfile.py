"""The Conan recipe of weir's libraries. Asio, SQLite, hiredis and OpenSSL come from the system."""

import re
from pathlib import Path
from typing import ClassVar

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout


class Weir(ConanFile):
    name = "weir"
    description = "Run many tasks, at most N at once"
    package_type = "library"
    settings = ("os", "arch", "compiler", "build_type")
    options: ClassVar = {"shared": [True, False]}
    default_options: ClassVar = {"shared": False}
    exports_sources = ("CMakeLists.txt", "cmake/*", "include/*", "packaging/*", "src/*")

    def set_version(self) -> None:
        project = Path(self.recipe_folder, "CMakeLists.txt").read_text()
        self.version = re.findall(r"project\(weir VERSION (\S+)", project)[0]

    def validate(self) -> None:
        check_min_cppstd(self, 20)

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables.update(BUILD_TESTING=False, WEIR_BUILD_COMMAND=False)
        toolchain.generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self) -> None:
        CMake(self).install()

    def package_info(self) -> None:
        # weir's own CMake package finds the system's libraries, and knows which components were built.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.builddirs = ["lib/cmake/weir"]
