#!/usr/bin/env bash
# The installed man page and bash completion know each flag that --help lists.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

cmake --install "$BUILD" --component command --prefix "$PWD/prefix" >/dev/null
PATH=$PWD/prefix/bin:$PATH
export LC_ALL=C

# offers WORD... prints what Tab offers for the last word of `weir WORD...`.
offers() (
  set +eu
  # shellcheck source=/dev/null
  source /usr/share/bash-completion/bash_completion && source prefix/share/bash-completion/completions/weir
  COMP_WORDS=(weir "$@") COMP_CWORD=$# COMP_LINE="weir $*"
  COMP_POINT=${#COMP_LINE}
  _weir weir 2>/dev/null
  printf '%s\n' "${COMPREPLY[@]}" | sort -u | xargs
)

zcat prefix/share/man/man1/weir.1.gz | groff -man -ww -Tascii -P-cbou -rLL=200n >manual 2>warnings
same '' "$(<warnings)"

read -ra commands <<<"$(weir --help | sed -n '/^Subcommands:/I,/^$/s/^  \([a-z]\+\) .*/\1/p' | sort | xargs)"
same "--help --version ${commands[*]}" "$(offers '')"

for command in "${commands[@]}"; do
  weir "$command" --help >help
  flags=$(grep -oP '^ +\K-[-\w]+(, *-[-\w]+)*' help | tr , ' ' | xargs -n1 -- printf '%s\n' | sort | xargs)
  [[ $flags == *--format* ]] || fail "no flags were read from the help of $command"
  same "$flags" "$(offers "$command" -)"

  # Spacing and the colons of headings aside, the manual has every line of the help.
  section=$(sed -n "/^WEIR ${command^^}/,/^[A-Z]/p" manual | tr -d ' :\n')
  while read -r line; do
    [[ $section == *"$line"* ]] || fail "the manual of $command lacks: $line"
  done < <(grep -v ^Usage help | tr -d ' :')
  grep -qF -- "$(sed -n 's/^Usage: //p' help)" manual || fail "the manual lacks the usage of $command"
done

touch items.txt
same 'csv json jsonl lines' "$(offers run --from '')"
same 'json' "$(offers status --format j)"
same 'items.txt' "$(offers http -a it)"
same 'items.txt' "$(offers status it)"
same '' "$(offers run --jobs '')"
same 'sha256sum' "$(offers run -j2 -- sha256su)"
