package dev.thunkgraph.commands.invocation;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.files.TreeIndex;
import dev.thunkgraph.commands.observe.CommandTrace;
import dev.thunkgraph.commands.observe.FileNamespace;
import dev.thunkgraph.commands.sandbox.LauncherSlot;
import dev.thunkgraph.commands.sandbox.Sandbox;
import dev.thunkgraph.commands.sandbox.ViewPlan;
import dev.thunkgraph.commands.shell.ShellWords;
import dev.thunkgraph.commands.shell.StrictScript;
import dev.thunkgraph.commands.state.InputTimes;
import dev.thunkgraph.commands.system.SystemFolders;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.files.Folders;
import dev.thunkgraph.store.files.Removal;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The folder layout of one run of a command, on disk and as the command sees it: its view of the
 * inputs, its temporary files, its tools and its logs. It derives the sandbox's mounts, the
 * environment and the start script from that layout.
 */
public final class Workspace {
  private static final Pattern IN_VIEW =
      Pattern.compile("(?s)(?:" + Sandbox.VIEW + "|/.*?/" + LauncherSlot.NAME + "\\d+/view)/+(.*)");

  public final Path folder;
  public final Path view;
  public final Path out;
  public final Path err;

  private final Path tmp;
  private final Path bin;
  private final Invocation invocation;
  private final String project;
  private final boolean sandboxed;

  /** The view, as the command names it. */
  private final String root;

  /** The tools that the sandbox must mount, by their places in it, with their real paths. */
  private final Map<String, String> mountedTools = new TreeMap<>();

  private boolean linksProject;

  public Workspace(Path folder, Invocation invocation, String project) throws IOException {
    this.folder = folder;
    this.view = folder.resolve("view");
    this.out = folder.resolve("stdout");
    this.err = folder.resolve("stderr");
    this.tmp = folder.resolve("tmp");
    this.bin = folder.resolve("bin");
    this.invocation = invocation;
    this.project = project;
    this.sandboxed = invocation.sandboxed();
    this.root = sandboxed ? Sandbox.VIEW : view.toString();
    List<Path> mounted = new ArrayList<>();
    for (String tool : sandboxed ? installed() : List.<String>of()) {
      Path path = Path.of(tool);
      if (!SystemFolders.contain(path) && mounted.stream().noneMatch(path::startsWith)) {
        mounted.add(path);
        // The project's folder leads to the view, so that is where a tool in it must be.
        boolean isInProject = !project.isEmpty() && tool.startsWith(project + "/");
        mountedTools.put(
            isInProject ? root + tool.substring(project.length()) : tool,
            path.toRealPath().toString());
      }
    }
  }

  /** The rest of an absolute path that leads into some command's view. */
  public static Optional<String> withinView(String path) {
    Matcher parts = IN_VIEW.matcher(path);
    return parts.matches() ? Optional.of(parts.group(1)) : Optional.empty();
  }

  public String inView(String path) {
    return path.isEmpty() ? root : RelativePaths.join(root, path);
  }

  /** The paths of the installed tools, sorted. */
  public List<String> installed() {
    List<String> paths = new ArrayList<>();
    for (Invocation.ToolPaths tool : invocation.tools()) {
      paths.addAll(tool.installed());
    }
    Collections.sort(paths);
    return paths;
  }

  public boolean isInTool(String file) {
    return Stream.concat(installed().stream(), mountedTools.values().stream())
        .anyMatch(tool -> RelativePaths.isWithin(file, tool));
  }

  /**
   * Makes the project's path in the sandbox a link to the view, unless the sandbox mounts that path
   * already.
   */
  public void linkProject() {
    linksProject =
        sandboxed
            && !project.isEmpty()
            && !Set.of("/", Sandbox.TMP, SystemFolders.LOCAL).contains(project)
            && !SystemFolders.contain(Path.of(project))
            && mountedTools.keySet().stream()
                .noneMatch(tool -> RelativePaths.isWithin(project, tool));
  }

  /**
   * Whether {@code /tmp} can be emptied without removing a link or a mount point of the sandbox.
   */
  public boolean leavesTmpFree() {
    return !linksProject
        && mountedTools.keySet().stream().noneMatch(tool -> tool.startsWith("/tmp/"));
  }

  /** Adds to the trace what this layout depends on, such as where the tools are. */
  public void addReads(CommandTrace trace) {
    if (linksProject) {
      trace.askProjectFolder();
    }
    for (Invocation.ToolPaths tool : invocation.tools()) {
      for (String path : tool.installed()) {
        trace.askRealPath(Path.of(path));
        if (sandboxed) {
          trace.askWhereProjectIs(path);
        }
      }
      if (tool.installed().isEmpty()) {
        trace.askKindOfInput(tool.path());
        trace.askKindOfInput(RelativePaths.join(tool.path(), "bin"));
      } else {
        trace.askRealPath(Path.of(tool.path(), "bin"));
      }
    }
    // An input that lies in an output is part of the result, though nothing may read it.
    invocation.outputs().forEach(trace::askAllOfInput);
  }

  /** A plan that has room for the outputs and the tools, and no inputs yet. */
  public ViewPlan plan(Content content, @Nullable InputTimes times) {
    ViewPlan plan = new ViewPlan(content, invocation.cwd(), invocation.outputs(), times);
    mountedTools.forEach(
        (place, source) -> {
          if (place.startsWith(root + "/")) {
            plan.addMountPoint(place.substring(root.length() + 1), new File(source).isDirectory());
          }
        });
    return plan;
  }

  /**
   * The command's sandbox; null if it runs without one.
   *
   * @param folders the input folders to mount, by their paths in the view
   */
  public @Nullable Sandbox sandbox(
      Map<String, Path> folders, boolean overlays, Map<String, FileNamespace.Lent> lent)
      throws IOException {
    if (!invocation.tools().isEmpty()) {
      Files.createDirectories(bin);
    }
    if (!sandboxed) {
      return null;
    }
    Sandbox sandbox = new Sandbox().writable(view, Sandbox.VIEW).writable(tmp, Sandbox.TMP);
    if (invocation.network()) {
      sandbox.network();
    }
    sandbox.settings(folder.resolve("etc"));
    for (Map.Entry<String, Path> mount : folders.entrySet()) {
      if (overlays) {
        sandbox.overlay(mount.getValue(), inView(mount.getKey()));
      } else {
        sandbox.readOnly(mount.getValue(), inView(mount.getKey()));
      }
    }
    lent.forEach((place, file) -> sandbox.readOnly(file.source(), place));
    if (!invocation.tools().isEmpty()) {
      sandbox.readOnly(bin, Sandbox.BIN);
    }
    mountedTools.forEach((place, source) -> sandbox.readOnly(Path.of(source), place));
    return linksProject ? sandbox.link(project, Sandbox.VIEW) : sandbox;
  }

  /** The inodes of the mounted tools. A sandbox can be reused only while they stay the same. */
  public List<Object> identityOfTools() throws IOException {
    List<Object> inodes = new ArrayList<>();
    for (String source : mountedTools.values()) {
      inodes.add(Files.getAttribute(Path.of(source), "unix:ino"));
    }
    return inodes;
  }

  public FileNamespace namespace(
      Path pipes, Set<String> folders, boolean overlays, Map<String, FileNamespace.Lent> lent) {
    Map<String, Boolean> mounts = new HashMap<>();
    folders.forEach(path -> mounts.put(inView(path), overlays));
    if (!sandboxed) {
      List<String> own = List.of(folder.toString(), pipes.toString());
      return new FileNamespace(false, root, own, Map.of(), List.of(), mounts, lent, project);
    }
    Map<String, String> shown = new HashMap<>(mountedTools);
    SystemFolders.ALL.forEach(path -> shown.put(path, path));
    List<String> own = new ArrayList<>(Sandbox.OWN_SETTINGS.keySet());
    own.add(Sandbox.ROOT);
    return new FileNamespace(
        true, root, own, shown, List.of(SystemFolders.LOCAL), mounts, lent, project);
  }

  public List<String> argv() {
    return invocation.isScript()
        ? StrictScript.argv(invocation.argv().get(invocation.argv().size() - 1))
        : invocation.argv();
  }

  /**
   * The script that starts {@code argv} as the command, for a shell that is in its sandbox.
   *
   * @param inPlace whether the command is to take its view for the project's folder
   */
  public String script(List<String> argv, TreeIndex inputs, boolean inPlace) throws IOException {
    StringBuilder script = new StringBuilder("cd ");
    String cwd = inView(invocation.cwd());
    script.append(
        ShellWords.quote(inPlace && linksProject ? project + cwd.substring(root.length()) : cwd));
    script.append(" && unset OLDPWD SHLVL && export");
    environment(inputs)
        .forEach(
            (name, value) ->
                script.append(' ').append(name).append('=').append(ShellWords.quote(value)));
    return script.append(" && exec ").append(ShellWords.join(argv)).append('\n').toString();
  }

  private Map<String, String> environment(TreeIndex inputs) throws IOException {
    Map<String, String> env = new TreeMap<>();
    String temporary = sandboxed ? Sandbox.TMP : tmp.toString();
    env.put("HOME", temporary);
    env.put("TMPDIR", temporary);
    env.put("LC_ALL", "C.UTF-8");
    env.put("TZ", "UTC0");
    env.put("PYTHONHASHSEED", "0");
    env.put("PATH", SystemFolders.PATH);
    invocation.tools().forEach(tool -> env.putAll(tool.env()));
    env.putAll(invocation.env());
    if (!invocation.tools().isEmpty()) {
      env.put("PATH", toolPath(inputs) + ":" + env.get("PATH"));
    }
    return env;
  }

  /** The tools' part of PATH. A lone program gets there by a link, so that its siblings do not. */
  private String toolPath(TreeIndex inputs) throws IOException {
    for (Path link : Folders.list(bin)) {
      Removal.delete(link);
    }
    StringJoiner path = new StringJoiner(":");
    for (Invocation.ToolPaths tool : invocation.tools()) {
      String seen = Path.of(root).resolve(tool.path()).toString();
      Predicate<String> isFolder =
          tool.installed().isEmpty()
              ? inner -> inputs.find(inner) instanceof Tree
              : inner -> new File(inner).isDirectory();
      if (isFolder.test(tool.path())) {
        path.add(isFolder.test(RelativePaths.join(tool.path(), "bin")) ? seen + "/bin" : seen);
      } else {
        Path link = bin.resolve(RelativePaths.name(seen));
        if (!Files.isSymbolicLink(link)) {
          Files.createSymbolicLink(link, Path.of(seen));
        }
        path.add(sandboxed ? Sandbox.BIN : bin.toString());
      }
    }
    return path.toString();
  }
}
