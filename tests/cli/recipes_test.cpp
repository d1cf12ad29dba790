// Runs the lines of docs/recipes.md at the size of a real job.

#include <string>

#include "cli/served_shell.hpp"

namespace {

/// `recipe N` runs the page's Nth line against `$API`.
class recipes : public served_shell {
 protected:
  int cook(const std::string& script) {
    return run(R"sh(recipe() { grep '^weir ' ')sh" WEIR_SOURCE
               R"sh(/docs/recipes.md' | sed -n "$1s|https://api.example.com|$API|; $1p" | bash; }
      )sh" + script);
  }
};

TEST_F(recipes, enrich_a_table_of_2000_rows) {
  EXPECT_EQ(cook(R"sh({ echo name,id; seq 2000 | sed 's/.*/"Lee, &",&/'; } > people.csv; recipe 1 &&
    { echo name,id,company,score,error; seq 2000 | sed 's/.*/"Lee, &",&,Company &,&,/'; } | cmp - enriched.csv)sh"),
            0)
      << err;
}

TEST_F(recipes, run_500_prompts) {
  EXPECT_EQ(cook(R"sh(seq 500 | sed 's/.*/{"id": &, "prompt": "Say \\"&\\"", "tokens": 120}/' > prompts.jsonl
    echo 'Authorization: Bearer abcdef' > auth.txt; recipe 2 && grep -c POST API.log && sort -t: -k2n answers.jsonl |
    cmp - <(seq 500 | sed 's/.*/{"id":&,"prompt":"Say \\"&\\"","tokens":120,"answer":"Say \\"&\\""}/'))sh"),
            0)
      << err;
  EXPECT_EQ(out, "500\n");
}

TEST_F(recipes, fetch_every_page_of_30_repositories) {
  EXPECT_EQ(cook(R"sh(seq -f ann/%.0f 30 > repos.txt; recipe 3 && sort issues.jsonl |
    cmp - <(printf '{"id":%s/issues"}\n' {1..3}',"title":"Of /repos/ann/'{1..30} | sort))sh"),
            0)
      << err;
}

TEST_F(recipes, mirror_300_urls_of_five_hosts) {
  EXPECT_EQ(
      cook(
          R"sh(for host in A B C D E; do start_api $host --at-once 2; seq -f "${!host}/d/%.0f" 60; done > urls.txt
    recipe 4 && cat ?.log | wc -l && ls mirror | wc -l && cd mirror && for file in */d/*; do [ "$(< $file)" = ${file#*/} ] && echo; done | wc -l)sh"),
      0)
      << err;
  EXPECT_EQ(out, "300\n5\n300\n");
}

}  // namespace
