package dev.thunkgraph.commands.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.collect.ImmutableMap;
import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.observe.FileNamespace;
import dev.thunkgraph.commands.shell.CommandLines;
import dev.thunkgraph.commands.shell.ShellWords;
import dev.thunkgraph.commands.system.SystemFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Builds the bubblewrap command line of one sandbox, and tests whether bubblewrap works on this
 * machine.
 */
public final class Sandbox {
  public static final String ROOT = "/thunk";

  /** Where the view is mounted, so that paths in outputs are the same on every machine. */
  public static final String VIEW = "/thunk/view";

  public static final String TMP = "/tmp";
  public static final String BIN = "/thunk/bin";

  /** The files that give it a fixed user and host name. */
  public static final Map<String, String> OWN_SETTINGS =
      ImmutableMap.of(
          "/etc/passwd", "thunk:x:1000:1000::/tmp:/bin/sh\n",
          "/etc/group", "thunk:x:1000:\n",
          "/etc/hosts", "127.0.0.1 localhost thunk\n");

  private static final Path APPARMOR_SWITCH =
      Path.of("/proc/sys/kernel/apparmor_restrict_unprivileged_userns");
  private static final Path USER_NAMESPACE_SWITCH =
      Path.of("/proc/sys/kernel/unprivileged_userns_clone");
  private static final Path USER_NAMESPACE_LIMIT = Path.of("/proc/sys/user/max_user_namespaces");

  /** What this machine can do. {@code problem} is empty if the sandbox works. */
  public record Ability(boolean overlays, String problem) {}

  private static @Nullable Ability ability;
  private static @Nullable String system;

  /**
   * The last ability that had no problem, with the {@link #conditions} under which it was found.
   */
  private static Map<List<Object>, Ability> proven = Map.of();

  private final List<String> options = new ArrayList<>();
  private boolean hasNetwork;

  public Sandbox writable(Path source, String place) {
    return add("--bind", source.toString(), place);
  }

  public Sandbox readOnly(Path source, String place) {
    return add("--ro-bind", source.toString(), place);
  }

  /** Mounts a folder so that writes to it go to memory, and last as long as the sandbox. */
  public Sandbox overlay(Path source, String place) {
    return add("--overlay-src", source.toString(), "--tmp-overlay", place);
  }

  public Sandbox link(String place, String target) {
    return add("--symlink", target, place);
  }

  /** Shares this machine's network, and its names for hosts. It comes before {@link #settings}. */
  public Sandbox network() throws IOException {
    hasNetwork = true;
    // With systemd or WSL, this is a link out of the system's folders.
    Path resolver = Path.of("/etc/resolv.conf");
    if (Files.isSymbolicLink(resolver)
        && Files.exists(resolver)
        && !SystemFolders.contain(resolver.toRealPath())) {
      readOnly(
          resolver.toRealPath(),
          resolver.resolveSibling(Files.readSymbolicLink(resolver)).normalize().toString());
    }
    return add("--share-net");
  }

  /** Mounts the {@link #OWN_SETTINGS}, which {@link #writeSettings} has put in a folder. */
  public Sandbox settings(Path folder) {
    for (String place : OWN_SETTINGS.keySet()) {
      if (Files.isRegularFile(Path.of(place), NOFOLLOW_LINKS)
          && !(hasNetwork && place.equals("/etc/hosts"))) {
        readOnly(folder.resolve(RelativePaths.name(place)), place);
      }
    }
    return this;
  }

  public static void writeSettings(Path folder) throws IOException {
    Files.createDirectories(folder);
    for (Map.Entry<String, String> file : OWN_SETTINGS.entrySet()) {
      Files.writeString(folder.resolve(RelativePaths.name(file.getKey())), file.getValue());
    }
  }

  /** The start of a command line, which runs the rest in the sandbox. */
  public String line() throws IOException {
    return String.join(" ", system(), ShellWords.join(options), "--chdir / --");
  }

  /** The command has no process above it that it could signal, and reaps what it leaves. */
  Sandbox asFirstProcess() {
    return add("--as-pid-1");
  }

  private Sandbox add(String... words) {
    Collections.addAll(options, words);
    return this;
  }

  private static synchronized String system() throws IOException {
    if (system == null) {
      Sandbox fixed = new Sandbox().add(program().orElse("bwrap"));
      fixed.add("--unshare-all", "--unshare-user", "--die-with-parent", "--new-session");
      String user = Integer.toString(FileNamespace.USER);
      fixed.add("--cap-drop", "ALL", "--uid", user, "--gid", user, "--hostname", "thunk");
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
    for (String name : SystemFolders.ALL) {
      Path path = Path.of(name);
      if (Files.isSymbolicLink(path)) {
        link(name, Files.readSymbolicLink(path).toString());
      } else if (Files.isDirectory(path)) {
        readOnly(path, name);
      }
    }
    return Files.isDirectory(Path.of(SystemFolders.LOCAL))
        ? add("--tmpfs", SystemFolders.LOCAL)
        : this;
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

  public static synchronized Ability ability() throws IOException, InterruptedException {
    if (ability != null) {
      return ability;
    }
    List<Object> conditions = conditions();
    if (proven.containsKey(conditions)) {
      ability = proven.get(conditions);
    } else if (program().isEmpty()) {
      ability = new Ability(false, "bubblewrap is not installed");
    } else if (attempt(new Sandbox().overlay(Path.of("/usr/bin"), VIEW)).isEmpty()) {
      ability = new Ability(true, "");
    } else {
      ability =
          new Ability(false, explain(attempt(new Sandbox()), program().get(), APPARMOR_SWITCH));
    }
    proven = ability.problem.isEmpty() ? Map.of(conditions, ability) : Map.of();
    return ability;
  }

  /** What decides whether the sandbox works: its command line, program and kernel settings. */
  private static List<Object> conditions() throws IOException {
    List<Object> conditions = new ArrayList<>(List.of(system()));
    if (program().isPresent()) {
      conditions.add(Files.readAttributes(Path.of(program().get()), "unix:ino,ctime"));
    }
    for (Path setting : List.of(APPARMOR_SWITCH, USER_NAMESPACE_SWITCH, USER_NAMESPACE_LIMIT)) {
      conditions.add(Files.isReadable(setting) ? Files.readAllLines(setting) : List.of());
    }
    return conditions;
  }

  /** Has the next use look at the machine and at PATH again. */
  static synchronized void reset() {
    ability = null;
    system = null;
  }

  /** Adds the remedy, if AppArmor lets only programs with a profile use a user namespace. */
  static String explain(String problem, String program, Path restriction) throws IOException {
    if (problem.isEmpty()
        || !Files.isReadable(restriction)
        || !Files.readAllLines(restriction).contains("1")) {
      return problem;
    }
    return ("%s\nAppArmor forbids it. To allow it, run:\n  echo 'abi <abi/4.0>, profile bwrap %s"
            + " flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap\n"
            + "  sudo apparmor_parser -r /etc/apparmor.d/bwrap")
        .formatted(problem, Path.of(program).toRealPath());
  }

  /** What goes wrong with a trivial command; empty if nothing does. */
  private static String attempt(Sandbox sandbox) throws IOException, InterruptedException {
    String script = String.join(" ", "exec", sandbox.line(), CommandLines.SHELL, "-c :");
    Process process =
        new ProcessBuilder(CommandLines.SHELL, "-c", script).redirectErrorStream(true).start();
    process.getOutputStream().close();
    String said = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    return process.waitFor() == 0 ? "" : said.lines().findFirst().orElse("bubblewrap fails");
  }
}
