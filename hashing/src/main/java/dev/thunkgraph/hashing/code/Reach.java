package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.code.Target.Kind;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;

/**
 * All the code that can run from some roots. Targets are numbered as they are found, so the hash
 * depends on their content and on how they refer to each other, but on no generated name.
 */
final class Reach {
  private static final ClassValue<Map<List<Root>, Reach>> KNOWN =
      new ClassValue<>() {
        @Override
        protected Map<List<Root>, Reach> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private static final Pattern CLASS_NAME = Pattern.compile("[\\w.]+[.$]\\p{Upper}[\\w$]*");

  final Hash hash;
  final Parts parts = new Parts();

  /** The static fields that it reads. */
  final List<Field> statics = new ArrayList<>();

  /** What may be the names of the system properties and environment variables that it reads. */
  final SortedSet<String> settings = new TreeSet<>();

  final FieldRoles roles = new FieldRoles(this);

  /** Snapshots of those {@link #statics} that can no longer change. */
  final Map<Field, Image> settledStatics = new ConcurrentHashMap<>();

  private final OwnCode own;
  private final Libraries libraries;
  private final Sum sum = new Sum();

  private final Numbering<Target> numbers = new Numbering<>();
  private final Set<Target> queued = new HashSet<>();
  private final Deque<Target> queue = new ArrayDeque<>();
  private final Deque<Target> earlier = new ArrayDeque<>();

  /** These count only once a library is known to reflect. */
  private final Set<Target> members = new LinkedHashSet<>();

  private final Set<Target> running = new HashSet<>();
  private final Map<Target, List<Target>> readers = new LinkedHashMap<>();
  private final Set<Class<?>> touched = new LinkedHashSet<>();
  private final List<String> strings = new ArrayList<>();
  private final Set<Lookup> lookups = new HashSet<>();
  private int stringsTried;

  static Reach of(List<Root> roots) {
    Class<?> first = firstOwn(roots);
    Map<List<Root>, Reach> known = KNOWN.get(first);
    Reach reach = known.get(roots);
    if (reach == null) {
      // No lock is held here: this initialises classes, whose initialisers may ask for
      // fingerprints.
      reach = new Reach(roots, first);
      known.put(List.copyOf(roots), reach);
    }
    return reach;
  }

  private static Class<?> firstOwn(List<Root> roots) {
    for (Root root : roots) {
      if (!Origin.isFixed(root.type)) {
        return root.type;
      }
    }
    return roots.isEmpty() ? Reach.class : roots.get(0).type;
  }

  private Reach(List<Root> roots, Class<?> first) {
    own = new OwnCode(first);

    libraries = new Libraries(own);
    for (Root root : roots) {
      write(pieceOf(root), null, root.type);
    }
    drain(true);
    for (addReflected(); !earlier.isEmpty(); addReflected()) {
      queue.addAll(earlier);
      earlier.clear();
      drain(false);
    }
    libraries.write(strings, sum, parts);
    hash = sum.finish();
    if (lookups.contains(Lookup.SETTINGS)) {
      settings.addAll(strings);
      settings.remove("");
    }
    initialiseClasses();
    findStatics();
  }

  boolean isOwn(Class<?> type) {
    return own.contains(type);
  }

  /** Whether a field can be read in ways that the bytecode does not show. */
  boolean seesAllFields() {
    return Lookup.reflects(lookups) || libraries.reflect();
  }

  /** Whether a value's methods may hand what a static holds to a function that reads any of it. */
  boolean isShownByValue(Field field) {
    for (Target reader : readersOf(FieldRoles.target(Kind.FIELD, field))) {
      if (ClassFile.belongsToValue(reader.type)) {
        return true;
      }
    }
    return ClassFile.isValue(own.function);
  }

  /** The methods and initialisers here that read a field. */
  List<Target> readersOf(Target field) {
    return readers.getOrDefault(field, List.of());
  }

  /** Whether the function itself can call a method, and not only an initialiser. */
  boolean runs(Target method) {
    return running.contains(method);
  }

  /** Adds what a library that reflects can find: members of classes, and classes by their names. */
  private void addReflected() {
    if (!libraries.reflect()) {
      return;
    }
    for (; stringsTried < strings.size(); stringsTried++) {
      String text = strings.get(stringsTried);
      Class<?> named =
          CLASS_NAME.matcher(text).matches() ? ClassFile.load(own.function, text) : null;
      if (named != null && !Origin.isFixed(named)) {
        members.add(new Target(Kind.MEMBERS, named));
      }
    }
    for (Target target : members) {
      if (queued.add(target)) {
        earlier.add(target);
      }
    }
    members.clear();
  }

  private void drain(boolean runs) {
    while (!queue.isEmpty()) {
      Target target = queue.remove();
      sum.add(numbers.numberOf(target));
      if (isOwn(target.type)) {
        Piece piece = Pieces.of(target);
        write(piece, target, target.type);
        touched.add(target.type);
        parts.add(piece.label(), piece.hash());
        if (runs) {
          running.add(target);
        }
      } else {
        sum.add(target.kind.name())
            .add(target.type.getName())
            .add(target.name)
            .add(target.descriptor);
        if (!Origin.isFixed(target.type)) {
          libraries.add(target.type);
        }
      }
    }
  }

  private void write(Piece piece, @Nullable Target target, Class<?> type) {
    sum.add(piece.hash()).add(piece.edges().size());
    for (Target edge : piece.edges()) {
      sum.add(numbers.numberOf(edge));
      if (edge.kind == Kind.MEMBERS && !showsMembers(target)) {
        members.add(edge);
      } else if (queued.add(edge)) {
        (edge.kind == Kind.MEMBERS || edge.runsBefore() ? earlier : queue).add(edge);
      }
    }
    for (Target field : piece.reads()) {
      readers.putIfAbsent(field, new ArrayList<>());
      readers.get(field).add(target == null ? field : target);
    }
    strings.addAll(piece.strings());
    lookups.addAll(piece.lookups());
    if (Lookup.reflects(piece.lookups())) {
      libraries.addClassPath(type);
    }
    if (piece.lookups().contains(Lookup.PROVIDERS)) {
      libraries.addProviders(type);
    }
  }

  /** A value with annotations is meant for a library, which another function may hand it to. */
  private static boolean showsMembers(@Nullable Target target) {
    return target != null
        && (target.kind == Kind.MEMBERS
            || (target.kind == Kind.INSTANCE
                && ClassFile.isValue(target.type)
                && ClassFile.isAnnotated(target.type)));
  }

  private Piece pieceOf(Root root) {
    PieceWriter out = new PieceWriter(root.type);
    Root.Implementation method = root.implementation;
    if (root.target != null) {
      out.edge(root.target);
    } else if (Lambdas.isLambda(root.type)) {
      for (Class<?> face : root.type.getInterfaces()) {
        out.type(face);
        out.reach(Kind.INSTANCE, Type.getInternalName(face));
      }
      if (method == null) {
        for (Users.Site site : Users.sitesOf(root.type)) {
          for (Object argument : site.instruction().bsmArgs) {
            out.constant(argument);
          }
        }
      } else {
        requireLoadedLambda(root.type, method);
        out.handle(
            new Handle(method.kind(), method.owner(), method.name(), method.descriptor(), false));
        out.descriptor(method.instantiated());
      }
    } else {
      out.type(root.type);
      if (!Origin.isFixed(root.type)) {
        out.edge(new Target(Kind.INSTANCE, root.type));
      }
    }
    Piece piece = out.finish("entry point");
    parts.add(piece.label(), piece.hash());
    return piece;
  }

  private static void requireLoadedLambda(Class<?> lambda, Root.Implementation method) {
    Class<?> owner = ClassFile.load(lambda, method.owner());
    if (owner == null) {
      throw new FingerprintException(
          "no bytecode can be read for " + method.owner().replace('/', '.'));
    }
    if (method.name().startsWith("lambda$")
        && !Origin.isFixed(owner)
        && ClassFile.of(owner).method(method.name(), method.descriptor()) == null) {
      throw Loader.rewritten(owner.getName());
    }
  }

  /** An initialiser may fill another class's registry, so all must have run before any is read. */
  private void initialiseClasses() {
    for (Class<?> type : touched) {
      initialise(type);
    }
  }

  private static void initialise(Class<?> type) {
    try {
      Class.forName(type.getName(), true, type.getClassLoader());
    } catch (ClassNotFoundException | LinkageError e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new FingerprintException(type.getName() + " cannot be initialised: " + cause, cause);
    }
  }

  private void findStatics() {
    for (Target read : readers.keySet()) {
      try {
        Field field = read.type.getDeclaredField(read.name);
        if (Modifier.isStatic(field.getModifiers())) {
          initialise(read.type);
          roles.requireConstant(field);
          statics.add(field);
        }
      } catch (NoSuchFieldException e) {
        throw Loader.rewritten(read.type.getName());
      } catch (NoClassDefFoundError e) {
        throw new FingerprintException(
            "cannot read the fields of " + read.type.getName() + ": " + e, e);
      }
    }
  }
}
