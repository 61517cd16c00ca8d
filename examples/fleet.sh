#!/usr/bin/env bashy
# Four scripted agents work a small backlog, in a home of their own. Two of
# them conflict and one breaks a test; weave hands those back, and all land.
#
#   bashy examples/fleet.sh
#
# docs/fleet.svg is this script's output on a terminal, drawn by ansifilter.
set -euo pipefail

HOME=$(mktemp -d)
trap 'cd /; rm -rf "$HOME"' EXIT
unset BASHY_HOME BASHY_RINGS_DIR BASHY_AGENT BASHY_AGENTIC BASHY_EPISODE XDG_CONFIG_HOME
git config --global user.name "A fleet"
git config --global user.email fleet@example.invalid

mkdir -p "$HOME/calc/ops"
cd "$HOME/calc"
echo "calc can:" > README
cat > test.sh <<'END'
for op in ops/*.sh; do sh "$op" 6 0 >/dev/null || exit; done
END
git init --quiet --initial-branch=main
git add . && git commit --quiet --message Start

# The stand-in for an agent CLI. Like a real one, it reads why its work came back.
cat > "$HOME/agent.sh" <<'END'
op() { mkdir -p ops; echo "$2" > "ops/$1.sh"; }
case $WEAVE_ISSUE_TITLE,${WEAVE_FEEDBACK:+again} in
  "Add sums,") op add 'echo $(($1 + $2))'; echo add >> README ;;
  "Add products,") sleep 1; op multiply 'echo $(($1 * $2))'; echo multiply >> README ;;
  "Add products,again") grep -v '^[<=>]' README > settled; mv settled README ;;
  "Add division,") op divide 'echo $(($1 / $2))' ;;
  "Add division,again") op divide '[ "$2" = 0 ] && echo undefined || echo $(($1 / $2))' ;;
  "Add powers,") op square 'echo $(($1 * $1))' ;;
  "Write a manual,") ls ops > MANUAL ;;
esac
END
bashy tool add scripted --set "cli.launch.exec=sh '$HOME/agent.sh' {prompt}" >/dev/null 2>&1
bashy agent add coder --set tool=scripted >/dev/null 2>&1
bashy weave config set gate 'sh test.sh' >/dev/null 2>&1
after=()
for title in "Add sums" "Add products" "Add division" "Add powers"; do
  after+=(--after "$(bashy weave add "$title" 2>/dev/null)")
done
bashy weave add "Write a manual" "${after[@]}" >/dev/null 2>&1

echo '$ bashy weave run -j 4 --agent coder'
bashy weave run -j 4 --agent coder
