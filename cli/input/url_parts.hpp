#pragma once

// What `{host}` and `{path}` stand for. Both throw `item_error` if the text is not a URL.

#include <string>

namespace cli {

/// In lower case, with the port unless that is the scheme's own.
std::string host_part(const std::string& url);

/// Decoded, and without its first slash. The path of a folder ends in `index.html`, so that it names a file.
std::string path_part(const std::string& url);

}  // namespace cli
