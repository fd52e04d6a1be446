package dev.thunkgraph.commands.observe;

import dev.thunkgraph.commands.files.RelativePaths;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One file or folder that an observed command has reached, with what is known of it. The nodes form
 * a tree that mirrors the file system as the command sees it, with links resolved.
 */
final class PathNode {
  enum Zone {
    /** The command's inputs, and what it makes among them. */
    VIEW,
    /** Made for this run. */
    OWN,
    /** Empty in the sandbox, but for the way to the project's folder. */
    HIDDEN,
    /** This machine's files. */
    SYSTEM,
    /** {@code /proc}, {@code /sys} and {@code /dev}. */
    KERNEL
  }

  final @Nullable PathNode parent;

  /** As the command names it. The root's is empty. */
  final String path;

  Zone zone;

  /** In the view, the path from its root. In the system, the path that it has for this process. */
  String source;

  /** The text of the link here, which is empty for anything else; null if it is not known. */
  @Nullable String link;

  /** Whether a folder of the inputs or of the system was here. */
  boolean isFolder;

  /** Whether another file of the inputs or of the system was here. */
  boolean isFile;

  /** Whether nothing was here. */
  boolean isAbsent;

  /** Whether the command has written here, so that it must be looked at each time. */
  boolean isChanging;

  /** Whether a call has depended on what is here, and not only passed by. */
  boolean wasFound;

  /** Whether all here is the command's own work by now. */
  boolean isReplaced;

  /** Whether it lies above the command's own folders, and so is there in every run. */
  boolean isAboveOwn;

  boolean isMount;
  boolean isAboveMount;
  boolean isReadOnly;
  boolean holdsLent;
  FileNamespace.@Nullable Lent lent;

  private @Nullable Map<String, PathNode> children;

  PathNode(@Nullable PathNode parent, String path, Zone zone, String source) {
    this.parent = parent;
    this.path = path;
    this.zone = zone;
    this.source = source;
  }

  PathNode child(String name) {
    if (children == null) {
      children = new HashMap<>();
    }
    PathNode child = children.get(name);
    if (child == null) {
      String own = path.concat("/").concat(name);
      String inner =
          zone == Zone.VIEW
              ? RelativePaths.join(source, name)
              : source.equals(path) ? own : source.concat("/").concat(name);
      // Every JVM looks through the others' counters there, to remove those that are stale.
      boolean isScratch = zone == Zone.SYSTEM && own.startsWith("/tmp/hsperfdata_");
      child = new PathNode(this, own, isScratch ? Zone.OWN : zone, inner);
      children.put(name, child);
    }
    return child;
  }

  /** The place at an absolute path, with no look at the disk. */
  PathNode at(String absolute) {
    PathNode place = this;
    for (String name : absolute.split("/", -1)) {
      place = name.isEmpty() ? place : place.child(name);
    }
    return place;
  }

  /** Whether this or a folder above it passes a test. */
  boolean isWithin(Predicate<PathNode> test) {
    for (PathNode at = this; at != null; at = at.parent) {
      if (test.test(at)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the two are one, or one lies in the other. */
  boolean meets(String other) {
    return RelativePaths.isWithin(other, path) || RelativePaths.isWithin(path, other);
  }

  String name() {
    return RelativePaths.name(path);
  }
}
