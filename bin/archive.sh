# Part of bin/thunk. Sets archive to a file of ready-parsed classes, which shortens every
# start, and makes it if need be. Where none can be written, thunk starts without.
#
# An archive serves one JVM and one set of jars. Its folder has links to both, made last.

find_archive() {
  for entry in "$archives"/*; do
    archive=$entry/classes.jsa
    if [ "$entry/java" -ef "$java" ] && [ "$entry/lib" -ef "$lib" ] &&
      [ -z "$(find -H "$java" "$lib" -cnewer "$archive" 2>/dev/null)" ]; then
      return 0
    fi
  done
  archive=
  return 1
}

# Notes the classes that some typical command lines load, and archives them.
make_archive() {
  entry=$(mktemp -d "$archives/XXXXXX")
  trap 'rm -rf "$entry"' EXIT
  trap 'exit 130' INT TERM HUP
  chmod 755 "$entry"
  mkdir "$entry/work"
  cd "$entry/work"
  cp "$root/bin/rehearsal.yaml" graph.yaml
  cp "$root/bin/rehearsal.lf" program.lf
  printf 'rule r\n command = : >$out\nbuild o: r\n' >build.ninja
  printf 'define void @%s() { ret void }\n' _Z1fv _Z1gv >m.ll
  while read -r arguments; do
    # shellcheck disable=SC2086
    THUNK_STORE=store "$java" "@$root/bin/jvm.options" -XX:TieredStopAtLevel=1 \
      -XX:DumpLoadedClassList=loaded -cp "$classpath" dev.thunkgraph.cli.Main $arguments \
      </dev/null || true
    cat loaded >>all
  done <<LINES
run graph.yaml
run graph.yaml --json
ninja
ir dedup m.ll -o shared
reactor run program.lf
reactor run program.lf
LINES
  # To resolve picocli's constants, JDK 25 would link its old class files, and then leave them out.
  # So it would for the constants of the command line's classes, which name picocli's.
  sed -e '/ source: /d' -e '/^@cp picocli/d' -e '/^@cp dev.thunkgraph.cli/d' \
    -e 's/ id: [0-9]*$//' all | awk '!seen[$0]++' >classes
  "$java" -Xshare:dump -XX:SharedClassListFile=classes -XX:SharedArchiveFile=../classes.jsa \
    -cp "$classpath" || : >../classes.jsa
  cd ..
  rm -rf work
  remove_outdated
  ln -s "$java" java
  ln -s "$lib" lib
  trap - EXIT
}

remove_outdated() {
  for old in "$archives"/*; do
    [ -h "$old/lib" ] || continue
    if [ ! -e "$old/java" ] || [ ! -e "$old/lib" ] ||
      { [ "$old/java" -ef "$java" ] && [ "$old/lib" -ef "$lib" ]; }; then
      rm -rf "$old"
    fi
  done
}

if ! find_archive && mkdir -p "$archives" 2>/dev/null && [ -w "$archives" ]; then
  check_java
  set +e
  (
    set -e
    make_archive
  ) >/dev/null 2>&1
  find_archive
  set -e
fi
