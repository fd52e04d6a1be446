package dev.thunkgraph.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.commands.files.ShellWords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Builds one bubblewrap command line. */
final class Sandbox {
  /** Where the view is mounted, so that paths in outputs are the same on every machine. */
  static final String VIEW = "/thunk/view";

  static final String TMP = "/tmp";
  static final String BIN = "/thunk/bin";

  /** Bubblewrap takes 9,000 arguments, the command's included. */
  static final int MAX_ARGUMENTS = 4000;

  /**
   * A shell in an {@link EmptyNetwork} runs this, and its sandboxes then make none of their own.
   */
  static final String USE_THIS_NETWORK = "thunk_network=--share-net";

  private record Probe(Isolation isolation, String problem) {}

  private static @Nullable Probe probe;
  private static @Nullable String system;

  private final List<String> options = new ArrayList<>();

  /** The best isolation that works on this machine. */
  static Isolation available() throws IOException, InterruptedException {
    return probe().isolation;
  }

  static String problem() throws IOException, InterruptedException {
    return probe().problem;
  }

  Sandbox writable(Path source, String place) {
    return add("--bind", source.toString(), place);
  }

  Sandbox readOnly(Path source, String place) {
    return add("--ro-bind", source.toString(), place);
  }

  /** Mounts a folder so that writes to it go to memory, and are seen by this command only. */
  Sandbox overlay(Path source, String place) {
    return add("--overlay-src", source.toString(), "--tmp-overlay", place);
  }

  /** The script that runs {@code argv} in the sandbox. */
  String script(String cwd, Map<String, String> env, List<String> argv) throws IOException {
    for (Map.Entry<String, String> variable : env.entrySet()) {
      add("--setenv", variable.getKey(), variable.getValue());
    }
    add("--chdir", cwd, "--");
    options.addAll(argv);
    String words = ShellWords.join(options);
    return String.join(" ", "unset OLDPWD SHLVL; exec", system(), "$thunk_network", words, "\n");
  }

  /** The script of a command that does nothing. */
  String trial() throws IOException {
    return script("/", Map.of(), List.of(Programs.SHELL, "-c", ":"));
  }

  /** A command line that runs {@code argv} in new user and network namespaces. */
  static List<String> inNewNetwork(String... argv) throws IOException {
    return new Sandbox()
        .add(program().orElse("bwrap"), "--unshare-user", "--unshare-net", "--cap-drop", "ALL")
        .add("--uid", "1000", "--gid", "1000", "--chdir", "/")
        .software()
        .add("--")
        .add(argv)
        .options;
  }

  private Sandbox add(String... words) {
    Collections.addAll(options, words);
    return this;
  }

  private static synchronized String system() throws IOException {
    if (system == null) {
      Sandbox fixed = new Sandbox().add(program().orElse("bwrap"));
      fixed.add("--unshare-all", "--unshare-user", "--die-with-parent", "--new-session");
      fixed.add("--cap-drop", "ALL", "--uid", "1000", "--gid", "1000", "--hostname", "thunk");
      fixed.software().add("--dev", "/dev", "--proc", "/proc");
      // Root needs no capability to change the kernel's settings, and bubblewrap leaves them open.
      if (Files.isWritable(Path.of("/proc/sys/kernel/hostname"))) {
        fixed.readOnly(Path.of("/proc/sys"), "/proc/sys");
      }
      system = ShellWords.join(fixed.options);
    }
    return system;
  }

  private Sandbox software() throws IOException {
    readOnly(Path.of("/usr"), "/usr");
    if (Files.isDirectory(Path.of("/usr/local"))) {
      add("--tmpfs", "/usr/local");
    }
    for (String name : SystemFolders.BESIDE_USR) {
      Path path = Path.of(name);
      if (Files.isSymbolicLink(path)) {
        add("--symlink", Files.readSymbolicLink(path).toString(), name);
      } else if (Files.isDirectory(path)) {
        readOnly(path, name);
      }
    }
    return this;
  }

  private static Optional<String> program() {
    String path = System.getenv().getOrDefault("PATH", "").concat(":/usr/bin");
    for (String folder : path.split(":", -1)) {
      if (folder.startsWith("/") && Files.isExecutable(Path.of(folder, "bwrap"))) {
        return Optional.of(Path.of(folder, "bwrap").toString());
      }
    }
    return Optional.empty();
  }

  private static synchronized Probe probe() throws IOException, InterruptedException {
    if (probe != null) {
      return probe;
    }
    if (program().isEmpty()) {
      probe = new Probe(Isolation.FOLDER, "bubblewrap is not installed");
    } else if (attempt(new Sandbox().overlay(Path.of("/usr/bin"), VIEW)).isEmpty()) {
      probe = new Probe(Isolation.SANDBOX, "");
    } else {
      String problem = attempt(new Sandbox());
      probe =
          new Probe(
              problem.isEmpty() ? Isolation.SANDBOX_WITHOUT_OVERLAYS : Isolation.FOLDER, problem);
    }
    return probe;
  }

  /** What goes wrong with a trivial command; empty if nothing does. */
  private static String attempt(Sandbox sandbox) throws IOException, InterruptedException {
    String script = sandbox.trial();
    Process process =
        new ProcessBuilder(Programs.SHELL, "-c", script).redirectErrorStream(true).start();
    process.getOutputStream().close();
    String said = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    return process.waitFor() == 0 ? "" : said.lines().findFirst().orElse("bubblewrap fails");
  }
}
