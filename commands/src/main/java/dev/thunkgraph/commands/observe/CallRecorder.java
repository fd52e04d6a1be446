package dev.thunkgraph.commands.observe;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.files.TreeIndex;
import dev.thunkgraph.commands.observe.PathNode.Zone;
import dev.thunkgraph.commands.seccomp.Libc;
import dev.thunkgraph.commands.seccomp.Notification;
import dev.thunkgraph.commands.seccomp.SystemCall;
import dev.thunkgraph.commands.state.LoaderCache;
import dev.thunkgraph.commands.state.ReadDepth;
import dev.thunkgraph.commands.system.Interpreters;
import java.io.File;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Interprets the system calls of one run of a command: it adds what they read to a {@link
 * CommandTrace}, and notes what they write. The listener's thread uses it while the command runs,
 * and the command's thread afterwards.
 */
public final class CallRecorder implements Consumer<Notification> {
  private static final int O_ACCESS = 3;
  private static final int O_WRONLY = 1;
  private static final int O_CREAT = 0x40;
  private static final int O_EXCL = 0x80;
  private static final int O_TRUNC = 0x200;
  private static final int O_APPEND = 0x400;
  private static final int O_NOFOLLOW = Libc.IS_ARM ? 0x8000 : 0x20000;
  private static final int O_CLOEXEC = 0x80000;
  private static final int O_PATH = 0x200000;
  private static final int O_TMPFILE = 0x400000;
  private static final int AT_SYMLINK_NOFOLLOW = 0x100;
  private static final int AT_REMOVEDIR = 0x200;
  private static final int AT_SYMLINK_FOLLOW = 0x400;
  private static final int STATX_TIMES = 0x8E0;
  private static final int NO_REPLACING = 1;
  private static final int AF_UNIX = 1;
  private static final int AF_NETLINK = 16;

  /** Linux goes through so many scripts to get to a program. */
  private static final int MAX_INTERPRETERS = 5;

  private final FileNamespace namespace;
  private final CommandTrace trace;
  private final PathResolver resolver;
  private final String commandLine;
  private final Set<SpecialNeed> met;
  private final Runnable abort;

  private final Set<SpecialNeed> needs = EnumSet.noneOf(SpecialNeed.class);
  private final Set<String> programs = new HashSet<>();
  private final Set<String> written = new HashSet<>();

  /** Paths of the system that are in the trace, and neither are links nor pass any. */
  private final Set<String> noLinks = new HashSet<>();

  /** By thread. Any exec empties it, since the threads of a process are not known. */
  private final Map<Integer, TimeUse> timeUses = new HashMap<>();

  private final DetachedGroups daemons = new DetachedGroups();
  private boolean hasLeftState;
  private boolean hasLostTrack;
  private boolean hasUsedNetwork;
  private boolean hasCompiled;

  /**
   * @param inputs what its view holds; null if it runs in place
   * @param met what this run is given
   * @param abort ends the run, once it is seen to need more
   */
  public CallRecorder(
      FileNamespace namespace,
      @Nullable TreeIndex inputs,
      CommandTrace trace,
      String commandLine,
      Set<SpecialNeed> met,
      Runnable abort) {
    this.namespace = namespace;
    this.trace = trace;
    this.resolver = new PathResolver(namespace, inputs, trace);
    this.commandLine = commandLine;
    this.met = met;
    this.abort = abort;
  }

  /** For a command that runs in place, where it has all that it could need. */
  public static CallRecorder inPlace(Path pipes, CommandTrace trace, String commandLine) {
    return new CallRecorder(
        FileNamespace.inPlace(pipes),
        null,
        trace,
        commandLine,
        EnumSet.allOf(SpecialNeed.class),
        () -> {});
  }

  public Set<SpecialNeed> needs() {
    return needs;
  }

  public boolean hasUsedNetwork() {
    return hasUsedNetwork;
  }

  /** Whether a command in place has run a compiler of C or its like. */
  public boolean hasCompiled() {
    return hasCompiled;
  }

  public boolean ran(String program) {
    return programs.contains(program);
  }

  /** The paths of the view that it may have changed. An empty one is the whole view. */
  public Set<String> written() {
    return hasLostTrack ? Set.of("") : written;
  }

  /**
   * Whether the command may have left anything in its sandbox besides files in the view and in
   * {@code /tmp}.
   */
  public boolean hasLeftState() {
    return hasLeftState || hasLostTrack || resolver.hasLinkedProject;
  }

  /** Ends the processes that have left the command's group, where no sandbox does. */
  public void endDaemons() {
    daemons.kill();
  }

  @Override
  public void accept(Notification call) {
    SystemCall what = call.call();
    resolver.workingFolders.onCall(call);
    try {
      if (what == null) {
        loseTrack("it runs a program of another architecture");
      } else {
        record(call, what);
      }
    } catch (RuntimeException e) {
      loseTrack("a call of its could not be followed: " + e);
    }
    if (call.wasRefused()) {
      loseTrack("it keeps one of its processes from being observed");
    }
  }

  private void record(Notification call, SystemCall what) {
    int flagsAt = what.form.indexOf('f');
    int flags = flagsAt < 0 ? 0 : (int) call.argument(flagsAt);
    boolean follows = !what.stopsAtALink() && (flags & AT_SYMLINK_NOFOLLOW) == 0;
    switch (what.effect) {
      case OPEN -> open(call, what, flags);
      case STAT -> stat(call, what, follows);
      case LOOK -> {
        found(resolve(call, what, 0, follows), ReadDepth.KIND);
        if (what == SystemCall.CHDIR || what == SystemCall.FCHDIR) {
          resolver.workingFolders.onMove(programs.isEmpty());
        }
      }
      case READ_LINK -> readLink(call, what);
      case EXECUTE -> execute(call, what, follows);
      case CREATE -> create(call, resolve(call, what, 0, false));
      case REMOVE ->
          remove(
              call,
              resolve(call, what, 0, false),
              what == SystemCall.RMDIR || (flags & AT_REMOVEDIR) != 0);
      case RENAME -> rename(call, what, flags);
      case LINK -> {
        PathNode source = resolve(call, what, 0, (flags & AT_SYMLINK_FOLLOW) != 0);
        if (resolver.found() && namespace.isInPlace()) {
          found(source, ReadDepth.READ);
          trace.markUnstorable("it makes a hard link");
        } else if (resolver.found()) {
          write(call, found(source, ReadDepth.READ), false);
        }
        create(call, resolve(call, what, 1, false));
      }
      case ALTER -> write(call, resolve(call, what, 0, follows), false);
      case SOCKET -> address(call, what);
      case SHARE -> {
        hasLeftState = true;
        if (!namespace.sandboxed() && call.argument(0) != 0) {
          trace.markUnstorable("it shares memory or a queue with other programs");
        }
      }
      case DETACH -> {
        if (!namespace.sandboxed()) {
          daemons.add(
              what == SystemCall.SETSID || call.argument(0) == 0 ? call.pid() : call.argument(0));
        }
      }
      case ESCAPE -> loseTrack("it changes its mounts or its root folder");
      case HANDLE_SIGNAL -> {}
    }
  }

  /** Where the first or the second path of a call leads. */
  private @Nullable PathNode resolve(
      Notification call, SystemCall what, int which, boolean follows) {
    int at = which == 0 ? what.form.indexOf('p') : what.form.lastIndexOf('p');
    if (at < 0) {
      return resolver.resolve(call, (int) call.argument(0), "", follows);
    }
    String path = call.argument(at) == 0 ? "" : call.text(call.argument(at));
    boolean hasFolder = at > 0 && what.form.charAt(at - 1) == 'd';
    int folder = hasFolder ? (int) call.argument(at - 1) : Libc.AT_FDCWD;
    // What a descriptor names was asked about when it was opened.
    boolean isKnown = what.effect == SystemCall.Effect.STAT && namespace.lent().isEmpty();
    return path == null || (path.isEmpty() && (isKnown || !hasFolder))
        ? null
        : resolver.resolve(call, folder, path, follows);
  }

  private @Nullable PathNode found(@Nullable PathNode place, ReadDepth depth) {
    if (place != null) {
      place.wasFound = true;
      trace.ask(place, depth);
    }
    return place;
  }

  /** Has a fast path, since a compiler calls readlink on each part of each header's path. */
  private void readLink(Notification call, SystemCall what) {
    String path = what == SystemCall.READLINK ? call.text(call.argument(0)) : null;
    if (path != null && noLinks.contains(path)) {
      call.fail(Libc.EINVAL);
      return;
    }
    PathNode place =
        found(
            path == null || path.isEmpty()
                ? resolve(call, what, 0, false)
                : resolver.resolve(call, Libc.AT_FDCWD, path, false),
            ReadDepth.KIND);
    if (place == null) {
      return;
    }
    if (place.lent != null) {
      call.fail(Libc.EINVAL);
    } else if (place.zone == Zone.SYSTEM
        && place.path.equals(path)
        && "".equals(place.link)
        && !resolver.hasChanged(place)) {
      noLinks.add(place.path);
    }
  }

  private void open(Notification call, SystemCall what, int argument) {
    int flags = what == SystemCall.CREAT ? O_WRONLY | O_CREAT | O_TRUNC : argument;
    if (what == SystemCall.OPENAT2) {
      ByteBuffer how = call.bytes(call.argument(2), Long.BYTES);
      flags = how == null ? 0 : how.getInt(0);
    }
    boolean isNew = (flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL);
    PathNode place = resolve(call, what, 0, !isNew && (flags & O_NOFOLLOW) == 0);
    if (place == null) {
      return;
    }
    if ((flags & (O_PATH | O_TMPFILE)) != 0) {
      found(place, ReadDepth.SIZE);
      hasLeftState |= (flags & O_TMPFILE) != 0 && place.zone == Zone.VIEW;
    } else if (isNew
        || ((flags & O_CREAT) != 0 && (flags & O_ACCESS) != O_WRONLY && !resolver.found())) {
      create(call, isNew ? place : found(place, ReadDepth.KIND));
    } else {
      boolean empties = (flags & O_TRUNC) != 0;
      if (!empties && ((flags & O_ACCESS) != O_WRONLY || place.zone == Zone.VIEW)) {
        read(call, place, flags);
      }
      if (empties || (flags & O_ACCESS) != 0) {
        boolean isFile = resolver.found() ? !isFolder(call, place) : (flags & O_CREAT) != 0;
        write(call, place, empties && isFile && mayWrite(place));
        if ((flags & O_APPEND) != 0) {
          trace.writes.onAppend(place);
        }
      }
    }
  }

  private void read(Notification call, PathNode place, int flags) {
    if (place.zone == Zone.KERNEL) {
      if (call.readLink(resolver.reach(call, place)) != null) {
        KernelFiles.read(place.path, commandLine, trace);
      }
    } else if (place.path.equals(LoaderCache.PATH) && flags == O_CLOEXEC) {
      trace.system.useLibraryCache();
    } else {
      found(place, ReadDepth.READ);
      trace.system.onOpen(place);
    }
    // These would show the link that stands for a lent file.
    if (!namespace.sandboxed()
        && (place.holdsLent || (place.lent != null && (flags & O_NOFOLLOW) != 0))) {
      require(call, SpecialNeed.COPIES);
    }
  }

  private void stat(Notification call, SystemCall what, boolean follows) {
    PathNode place =
        what == SystemCall.FSTAT && namespace.lent().isEmpty()
            ? null
            : found(resolve(call, what, 0, follows), ReadDepth.SIZE);
    if (namespace.isInPlace()) {
      noteTime(call, what, place);
    }
    if (place != null && place.lent != null) {
      StatEmulation.ofLent(call, what, place.lent, namespace.sandboxed());
    } else if (place != null && place.isFolder && !resolver.hasChanged(place)) {
      StatEmulation.ofFolder(
          call, what, resolver.asCallerReaches(call, place), namespace.sandboxed());
    }
  }

  /**
   * Only a command in place sees the times that the user's files have.
   *
   * @param named where the call's path leads, if it has one
   */
  private void noteTime(Notification call, SystemCall what, @Nullable PathNode named) {
    TimeUse use = timeUses.computeIfAbsent(call.pid(), thread -> TimeUse.ofCaller(call));
    hasCompiled |= use == TimeUse.COMPILER;
    PathNode place = named == null && use.coversDescriptors() ? openFileOf(call, what) : named;
    if (place != null
        && resolver.found()
        && place.zone == Zone.SYSTEM
        && !resolver.hasChanged(place)
        && (what != SystemCall.STATX || (call.argument(3) & STATX_TIMES) != 0)) {
      trace.system.useTime(place, use);
    }
  }

  /** Null unless a stat is of a descriptor. The loader's index is rewritten with any package. */
  private @Nullable PathNode openFileOf(Notification call, SystemCall what) {
    boolean isOfDescriptor =
        what == SystemCall.FSTAT
            || (what.form.startsWith("d")
                && (call.argument(1) == 0 || "".equals(call.text(call.argument(1)))));
    PathNode place =
        isOfDescriptor ? resolver.resolve(call, (int) call.argument(0), "", true) : null;
    return place == null || place.path.equals(LoaderCache.PATH) ? null : place;
  }

  private void execute(Notification call, SystemCall what, boolean follows) {
    timeUses.clear();
    PathNode program = found(resolve(call, what, 0, follows), ReadDepth.READ);
    if (program == null || !resolver.found()) {
      return;
    }
    programs.add(program.name());
    trace.system.onExecute(program);
    Set<SpecialNeed> shown = EnumSet.noneOf(SpecialNeed.class);
    List<String> argv = call.texts(call.argument(what.form.indexOf('p') + 1));
    if ((SpecialNeed.decidesByTimes(program.name())
            || (!argv.isEmpty() && SpecialNeed.decidesByTimes(argv.get(0))))
        && !(namespace.isInPlace() && SpecialNeed.runsAsATool(program.name(), argv))) {
      shown.add(SpecialNeed.TIMES);
    }
    if (namespace.isInPlace() && argv.stream().anyMatch(it -> it.contains(SpecialNeed.TIMESTAMP))) {
      trace.askAllTimes();
    }
    argv.forEach(argument -> SpecialNeed.addOfArgument(argument, shown));
    if (program.lent != null) {
      shown.add(SpecialNeed.COPIES);
    }
    if (namespace.isInPlace() && shown.contains(SpecialNeed.TIMES)) {
      trace.markUnstorable("it runs " + program.name() + ", which decides by times");
    }
    for (SpecialNeed demand : shown) {
      require(call, demand);
    }
    for (int i = 0; i < MAX_INTERPRETERS && program != null && resolver.found(); i++) {
      String file = resolver.reach(call, program);
      // Opening a named pipe would wait for its writer.
      String next = new File(file).isFile() ? Interpreters.of(file) : "";
      program =
          next.isEmpty()
              ? null
              : found(resolver.resolve(call, Libc.AT_FDCWD, next, true), ReadDepth.READ);
    }
  }

  private void create(Notification call, @Nullable PathNode place) {
    if (resolver.found()) {
      found(place, ReadDepth.KIND);
    } else {
      write(call, place, true);
    }
  }

  private void remove(Notification call, @Nullable PathNode place, boolean wantsFolder) {
    if (place != null && resolver.found()) {
      boolean isFolder = isFolder(call, place);
      if (wantsFolder && !isFolder) {
        // The call fails, and the file can still be read.
        found(place, ReadDepth.KIND);
        return;
      }
      // Only an empty folder can be removed.
      if (isFolder && (place.zone == Zone.VIEW || namespace.isInPlace())) {
        trace.ask(place, ReadDepth.READ);
      }
      checkMovable(call, place, false);
      write(call, place, !isFolder && mayWrite(place.parent));
    }
  }

  private void rename(Notification call, SystemCall what, int flags) {
    PathNode from = resolve(call, what, 0, false);
    if (from == null || !resolver.found()) {
      found(from, ReadDepth.KIND);
      return;
    }
    boolean isFolder = isFolder(call, from);
    PathNode to = resolve(call, what, 1, false);
    boolean isTaken = resolver.found();
    // This is how mv finds that its last word is a folder.
    if (to == null
        || (isTaken
            && (flags == NO_REPLACING || (flags == 0 && !isFolder && isFolder(call, to))))) {
      found(to, ReadDepth.KIND);
      return;
    }
    if (isFolder) {
      resolver.workingFolders.onMove(false);
    }
    checkMovable(call, from, isFolder);
    checkMovable(call, to, false);
    write(call, found(from, isFolder ? ReadDepth.TREE : ReadDepth.READ), false);
    // With flags, between folders or across mounts, what is there already may stay or come back.
    boolean mayKeep =
        isTaken && (flags != 0 || isFolder || mayCrossMounts(from, to) || !mayWrite(to.parent));
    write(call, mayKeep ? found(to, ReadDepth.TREE) : to, !mayKeep);
    if (isFolder && namespace.isInPlace()) {
      trace.writes.onFolderMove(from, to);
    }
  }

  /** False if the kernel is about to refuse a write to a file or folder of this machine. */
  private static boolean mayWrite(@Nullable PathNode place) {
    if (place == null || place.zone != Zone.SYSTEM) {
      return true;
    }
    File file = new File(place.source);
    return file.canWrite() || !file.exists();
  }

  private static boolean mayCrossMounts(PathNode from, PathNode to) {
    return to.zone == Zone.VIEW
        && (from.zone != Zone.VIEW
            || from.isWithin(above -> above.isMount)
            || to.isWithin(above -> above.isMount));
  }

  private boolean isFolder(Notification call, PathNode place) {
    return new File(resolver.reach(call, place)).isDirectory();
  }

  /**
   * Asks for copies if a move would fail: a mount point cannot move, nor can a folder within an
   * overlay.
   */
  private void checkMovable(Notification call, PathNode place, boolean isRenamedFolder) {
    if (place.zone == Zone.VIEW
        && (place.isMount
            || place.isAboveMount
            || (isRenamedFolder && place.isWithin(above -> above.isMount)))) {
      require(call, SpecialNeed.COPIES);
    }
  }

  /** {@code replaces} says that nothing of what was there can be read afterwards. */
  private void write(Notification call, @Nullable PathNode place, boolean replaces) {
    if (place == null) {
      return;
    }
    switch (place.zone) {
      case VIEW -> {
        if (place.isWithin(above -> above.isReadOnly)) {
          require(call, SpecialNeed.COPIES);
        }
        hasLeftState |= place.isAboveMount || place.isWithin(above -> above.isMount);
        written.add(place.source);
        if (!replaces) {
          trace.ask(place, ReadDepth.READ);
        }
      }
      case SYSTEM -> {
        if (namespace.sandboxed()) {
          // It is read-only, so the call fails in a way that depends on what is there.
          found(place, ReadDepth.KIND);
          return;
        }
        noLinks.removeIf(path -> RelativePaths.isWithin(path, place.path));
        if (namespace.isInPlace()) {
          if (!replaces && !place.isFolder) {
            trace.ask(place, ReadDepth.READ);
          }
          trace.writes.add(place, replaces);
        }
        trace.system.write(place, replaces, namespace.isInPlace());
      }
      case KERNEL -> {
        hasLeftState |=
            call.readLink(resolver.reach(call, place)) == null && place.path.startsWith("/dev/");
        return;
      }
      case OWN, HIDDEN -> hasLeftState |= namespace.sandboxed() && !isTemporary(place);
    }
    resolver.onWrite(place);
    place.isReplaced |= replaces;
  }

  private static boolean isTemporary(PathNode place) {
    return place.path.startsWith("/tmp/") || place.path.startsWith(FileNamespace.PIPES);
  }

  private void address(Notification call, SystemCall what) {
    long address = call.argument(what == SystemCall.SENDTO ? 4 : 1);
    if (what == SystemCall.SENDMSG || what == SystemCall.SENDMMSG) {
      ByteBuffer message = call.bytes(address, Long.BYTES);
      address = message == null ? 0 : message.getLong(0);
    }
    ByteBuffer head = address == 0 ? null : call.bytes(address, Short.BYTES);
    int family = head == null ? 0 : head.getShort(0);
    if (family == 0 || family == AF_NETLINK) {
      return;
    }
    String path = family == AF_UNIX ? call.text(address + Short.BYTES) : null;
    if (path == null || path.isEmpty()) {
      hasUsedNetwork = true;
      // A closed connection holds its port for a while.
      hasLeftState = true;
      if (!namespace.sandboxed()) {
        trace.useNetwork();
      }
      return;
    }
    PathNode place = resolver.resolve(call, Libc.AT_FDCWD, path, what != SystemCall.BIND);
    if (what == SystemCall.BIND) {
      create(call, place);
    } else {
      found(place, ReadDepth.READ);
    }
  }

  private void require(Notification call, SpecialNeed demand) {
    if (demand == SpecialNeed.PROCESSOR) {
      trace.askProcessor();
    } else if (!met.contains(demand)) {
      needs.add(demand);
      call.fail(Libc.EPERM);
      abort.run();
    }
  }

  private void loseTrack(String reason) {
    hasLostTrack = true;
    trace.markUnstorable(reason);
    if (!met.contains(SpecialNeed.COPIES)
        && (!namespace.lent().isEmpty() || namespace.mounts().containsValue(false))) {
      needs.add(SpecialNeed.COPIES);
      abort.run();
    }
  }
}
