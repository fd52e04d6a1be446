package dev.thunkgraph.commands.shell;

/**
 * The shell functions that {@link StrictScript} puts in front of a script. They are grouped so that
 * a script gets only those that it calls.
 */
enum ShellFunctions {
  STATUS("thunk_status() { return $1; };"),

  /**
   * Each stage writes its status to a descriptor, the last one after a {@code =}. Draining stops at
   * 256 MiB, so that a writer with no end has one.
   */
  STAGES(
      """
      thunk_report() { trap "echo $3\\$? >&$2; $4" EXIT; return $1; };
      thunk_drain() { command -p head -c 268435456 >/dev/null || :; };
      thunk_stages() {
        thunk_s=0;
        while IFS= read -r thunk_r; do
          case $thunk_r in 0|141|=0) ;; =*) return ${thunk_r#=};; *) thunk_s=$thunk_r;; esac;
        done;
        return $thunk_s;
      };
      """),

  /**
   * Ends the script, from any subshell, if a status that the shell is about to drop is that of
   * SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGKILL or SIGSEGV. The subshell tells the main shell
   * by SIGPROF, which scripts have no use for.
   */
  CRASHES(
      """
      trap 'exit 1' PROF;
      thunk_check() {
        case $1$- in 13[2-79]*e*)
          echo "thunk: a command of the script was ended by SIG$(command kill -l $1)" >&2;
          command kill -s PROF $$;
          exit 1;;
        esac;
        return $1;
      };
      thunk_watch() { trap 'thunk_check $?' EXIT; return $1; };
      """),

  /**
   * Tracks the background jobs that the script has neither waited for nor killed while they ran. A
   * subshell inherits that list but not the jobs, so the list records the process that owns it.
   * {@code thunk_trap} stands in for {@code trap}, and keeps the check of the jobs in an EXIT trap.
   */
  JOBS(
      """
      thunk_owner= thunk_jobs=' ';
      thunk_own() {
        set -- "$(exec /bin/sh -c 'echo $PPID')";
        [ "$1" = "$thunk_owner" ] || thunk_owner=$1 thunk_jobs=' ';
      };
      thunk_job() { thunk_own; thunk_jobs="$thunk_jobs$! "; };
      thunk_forget() {
        case $thunk_jobs in *" $1 "*)
          thunk_jobs="${thunk_jobs%%" $1 "*} ${thunk_jobs#*" $1 "}";;
        esac;
      };
      thunk_collect() {
        command wait "$1" || {
          set -- "$@" "$?";
          case $2$3 in unnamed141|left141|left143) ;; *) thunk_w=$3;; esac;
        };
        thunk_forget "$1";
      };
      kill() {
        case "${1-} ${2-}" in '-0 '*|'-s 0') ;; *)
          for thunk_j; do
            case $thunk_jobs in *" $thunk_j "*)
              ! command kill -0 "$thunk_j" 2>/dev/null || thunk_forget "$thunk_j";;
            esac;
          done;;
        esac;
        command kill "$@";
      };
      wait() {
        thunk_own;
        thunk_w=0;
        for thunk_j; do thunk_collect "$thunk_j" ''; done;
        if [ $# = 0 ]; then
          eval "set -- $thunk_jobs";
          for thunk_j; do thunk_collect "$thunk_j" unnamed; done;
          command wait;
        fi;
        return $thunk_w;
      };
      thunk_end() {
        thunk_x=0;
        case $1$- in 0*e*) ;; *) return $1;; esac;
        thunk_own;
        thunk_w=0;
        eval "set -- $thunk_jobs";
        for thunk_j; do
          command kill -0 "$thunk_j" 2>/dev/null || thunk_collect "$thunk_j" left;
        done;
        thunk_x=$thunk_w;
        return $thunk_x;
      };
      thunk_exit() { [ $thunk_x = 0 ] || exit $thunk_x; };
      thunk_trap() {
        trap "$@" || return;
        [ "${1-}" != -- ] || shift;
        case $#:${1-} in
          0:|*:-?*) return 0;;
          1:*|*:-|*:[0-9]|*:[0-9][0-9]) thunk_a=;;
          *) thunk_a=$1; shift;;
        esac;
        for thunk_j; do
          case $thunk_j in 0|[Ee][Xx][Ii][Tt])
            trap "thunk_end \\$? && :; $thunk_a$(printf '\\nthunk_exit')" EXIT;;
          esac;
        done;
      };
      trap 'thunk_end $? && :; thunk_exit' EXIT;
      """);

  /** The code on one line, after which the script can start. */
  final String line;

  ShellFunctions(String code) {
    line = code.strip().replaceAll("\n *", " ").concat(" ");
  }
}
