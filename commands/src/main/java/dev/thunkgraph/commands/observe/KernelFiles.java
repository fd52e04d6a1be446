package dev.thunkgraph.commands.observe;

import java.util.regex.Pattern;

/**
 * Decides whether a command that opened a file of /proc, /sys or /dev may still have its result
 * stored. What a read of /proc/cpuinfo is keyed by is left to {@code SystemState}.
 */
final class KernelFiles {
  /** Its own processes, harmless devices, and what runtimes read to size their pools and heaps. */
  private static final Pattern NO_INPUT =
      Pattern.compile(
          "/dev(/(null|zero|full|u?random|tty|ptmx|pts|fd|std(in|out|err))(/.*)?)?"
              + "|/proc(/(self|thread-self|\\d+|sys|net/(if_inet6|ipv6_route))(/.*)?)?"
              + "|/proc/(meminfo|stat|loadavg|uptime|filesystems|mounts|cgroups|version\\w*)"
              + "|/sys(/(devices/system/(cpu|node)|fs/(cgroup|selinux)|kernel/mm)(/.*)?)?");

  /** Those of them that change by themselves, or differ between machines. */
  private static final Pattern MEASURES =
      Pattern.compile("/proc/(meminfo|stat|loadavg|uptime|version\\w*|sys/.*)|/sys/.*");

  private KernelFiles() {}

  /** {@code commandLine} tells a file that the user asks for from one that a runtime consults. */
  static void read(String path, String commandLine, CommandTrace trace) {
    if (path.equals("/proc/cpuinfo")) {
      trace.askProcessor();
    } else if (!NO_INPUT.matcher(path).matches()
        || (commandLine.contains(path) && MEASURES.matcher(path).matches())) {
      trace.markUnstorable("it reads " + path);
    }
  }
}
