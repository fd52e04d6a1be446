package dev.thunkgraph.commands.observe;

import dev.thunkgraph.commands.files.TreeIndex;
import dev.thunkgraph.commands.observe.PathNode.Zone;
import dev.thunkgraph.commands.seccomp.Libc;
import dev.thunkgraph.commands.seccomp.Notification;
import dev.thunkgraph.commands.state.ReadDepth;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Resolves a path of an observed command one name at a time, as the kernel is about to, and adds
 * each folder and link on the way to the command's trace.
 */
final class PathResolver {
  /** As many links as Linux follows in one path. */
  private static final int MAX_LINKS = 40;

  private static final Pattern PROCESS = Pattern.compile("/proc/(self|thread-self|\\d+)(/.*)?");

  final WorkingFolders workingFolders;

  private final FileNamespace namespace;
  private final @Nullable TreeIndex inputs;
  private final CommandTrace trace;
  private final PathNode root;
  private int links;

  /** Whether the last path led through a folder that is not there. */
  private boolean isLost;

  private boolean hasWritten;

  boolean hasLinkedProject;

  PathResolver(FileNamespace namespace, @Nullable TreeIndex inputs, CommandTrace trace) {
    this.inputs = inputs;
    this.namespace = namespace;
    this.trace = trace;
    root = new PathNode(null, "", namespace.sandboxed() ? Zone.HIDDEN : Zone.SYSTEM, "");
    workingFolders = new WorkingFolders(root);
    // A place takes its parent's zone when it is made, so the outer ones come first.
    Map<String, Zone> zones = new TreeMap<>();
    List.of("/proc", "/sys", "/dev").forEach(path -> zones.put(path, Zone.KERNEL));
    zones.put("/dev/shm", namespace.sandboxed() ? Zone.OWN : Zone.SYSTEM);
    namespace.masked().forEach(path -> zones.put(path, Zone.HIDDEN));
    namespace.shown().keySet().forEach(path -> zones.put(path, Zone.SYSTEM));
    namespace.own().forEach(path -> zones.put(path, Zone.OWN));
    if (!namespace.isInPlace()) {
      zones.put(namespace.view(), Zone.VIEW);
    }
    zones.forEach(this::setZone);
    namespace.mounts().forEach((path, takesWrites) -> mount(path).isReadOnly = !takesWrites);
    namespace.lent().forEach(this::lend);
  }

  private void setZone(String path, Zone zone) {
    PathNode place = root.at(path);
    place.zone = zone;
    place.source = zone == Zone.VIEW ? "" : namespace.shown().getOrDefault(path, path);
    for (PathNode above = place.parent; above != null && zone == Zone.OWN; above = above.parent) {
      above.isAboveOwn = !namespace.sandboxed();
    }
  }

  private PathNode mount(String path) {
    PathNode place = root.at(path);
    place.isMount = true;
    for (PathNode above = place.parent; above != null; above = above.parent) {
      above.isAboveMount = true;
    }
    return place;
  }

  private void lend(String path, FileNamespace.Lent lent) {
    PathNode place = mount(path);
    place.isReadOnly = true;
    place.lent = lent;
    place.link = "";
    Objects.requireNonNull(place.parent).holdsLent = true;
  }

  /**
   * Where a path leads; null if the kernel will not get there.
   *
   * @param folder the descriptor that a relative path starts from
   * @param follows whether a link at its end is followed
   */
  @Nullable PathNode resolve(Notification call, int folder, String path, boolean follows) {
    links = 0;
    isLost = false;
    if (path.startsWith("/")) {
      return walk(call, root, path, follows);
    }
    if (folder == Libc.AT_FDCWD) {
      PathNode cwd = workingFolders.of(call);
      return cwd == null ? null : walk(call, cwd, path, follows);
    }
    String start = call.pathOf(folder);
    if (start == null) {
      return null;
    }
    for (Map.Entry<String, FileNamespace.Lent> lent : namespace.lent().entrySet()) {
      if (path.isEmpty() && start.equals(lent.getValue().source().toString())) {
        return root.at(lent.getKey());
      }
    }
    return walk(call, root.at(start), path, follows);
  }

  private @Nullable PathNode walk(Notification call, PathNode from, String path, boolean follows) {
    PathNode at = from;
    for (int start = 0; start < path.length() && at != null; ) {
      int slash = path.indexOf('/', start);
      int end = slash < 0 ? path.length() : slash;
      if (end > start && (isLost || (at.isFile && !hasChanged(at)))) {
        return null;
      }
      if (end - start == 2 && path.startsWith("..", start)) {
        at = at.parent == null ? at : at.parent;
      } else if (end > start && !(end - start == 1 && path.charAt(start) == '.')) {
        at = step(call, at, path.substring(start, end), follows || slash >= 0);
      }
      start = end + 1;
    }
    return at;
  }

  private @Nullable PathNode step(
      Notification call, PathNode folder, String name, boolean follows) {
    PathNode next = folder.child(name);
    String link = next.link;
    if ((link == null && !next.isAbsent) || hasChanged(next)) {
      link = look(call, next);
      next.link = next.zone == Zone.KERNEL ? null : link;
      next.isAbsent = link == null && (next.zone == Zone.VIEW || next.zone == Zone.SYSTEM);
    }
    isLost = link == null;
    if (link == null || link.isEmpty() || !follows) {
      return next;
    }
    return ++links > MAX_LINKS
        ? null
        : walk(call, link.startsWith("/") ? root : folder, link, true);
  }

  /** The text of the link at a node; empty if it is no link, and null if nothing is there. */
  private @Nullable String look(Notification call, PathNode place) {
    if (place.zone == Zone.KERNEL) {
      return lookInKernel(call, place);
    }
    if (place.zone == Zone.SYSTEM && !hasChanged(place)) {
      return trace.system.look(place);
    }
    if (!place.isChanging) {
      trace.ask(place, ReadDepth.KIND);
    }
    TreeEntry input =
        inputs != null && place.zone == Zone.VIEW && !hasChanged(place)
            ? inputs.find(place.source)
            : null;
    if (input != null) {
      place.isFolder = input instanceof Tree;
      place.isFile = input instanceof TreeEntry.File;
      return input instanceof TreeEntry.Link own ? own.target() : "";
    }
    String link = call.readLink(reach(call, place));
    if (link == null && place.zone == Zone.HIDDEN && place.meets(namespace.project())) {
      linkProject(call);
      return hasLinkedProject ? call.readLink(reach(call, place)) : null;
    }
    return link;
  }

  /** The links among a process's own files lead back into the tree. */
  private static String lookInKernel(Notification call, PathNode place) {
    Matcher process = PROCESS.matcher(place.path);
    String text;
    if (!process.matches()) {
      text = place.path.startsWith("/sys/") ? "" : call.readLink(fromRoot(call, place));
    } else if (process.group(2) == null) {
      text = "";
    } else if (process.group(1).endsWith("self")) {
      text = call.readLink("/proc/" + call.pid() + process.group(2));
    } else {
      text = call.readLink(fromRoot(call, place));
    }
    return text != null && text.startsWith("/") ? text : "";
  }

  /**
   * Links the project's path to the view. This is done on first use, so that other commands do not
   * depend on that path.
   */
  private void linkProject(Notification call) {
    if (hasLinkedProject || namespace.project().isEmpty()) {
      return;
    }
    PathNode project = root.at(namespace.project());
    if (project.zone == Zone.HIDDEN && call.readLink(reach(call, project)) == null) {
      hasLinkedProject = true;
      try {
        Path link = Path.of(reach(call, project));
        Files.createDirectories(link.getParent());
        Files.createSymbolicLink(link, Path.of(namespace.view()));
      } catch (IOException e) {
        trace.markUnstorable("the project's folder could not be shown to it");
      }
    }
  }

  /** The path by which this process gets to a place. */
  String reach(Notification call, PathNode place) {
    return place.zone == Zone.SYSTEM ? place.source : asCallerReaches(call, place);
  }

  /** The same, through the caller's own mounts. */
  String asCallerReaches(Notification call, PathNode place) {
    return namespace.sandboxed() ? fromRoot(call, place) : place.path;
  }

  private static String fromRoot(Notification call, PathNode place) {
    return "/proc/" + call.pid() + "/root" + place.path;
  }

  /** Whether the command has written at a place, or above it. */
  boolean hasChanged(PathNode place) {
    return hasWritten && place.isWithin(above -> above.isChanging);
  }

  /** The command is about to write at a place. */
  void onWrite(PathNode place) {
    place.isChanging = true;
    hasWritten = true;
  }

  /** Whether anything is where the last path has led. */
  boolean found() {
    return !isLost;
  }
}
