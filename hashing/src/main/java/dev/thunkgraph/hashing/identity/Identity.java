package dev.thunkgraph.hashing.identity;

import dev.thunkgraph.hashing.Codec;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.adapters.Adapters;
import dev.thunkgraph.hashing.bytecode.HashBuilder;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.bytecode.NoBytecodeException;
import dev.thunkgraph.hashing.bytecode.Numbering;
import dev.thunkgraph.hashing.bytecode.StringPattern;
import dev.thunkgraph.hashing.classpath.ClassFile;
import dev.thunkgraph.hashing.classpath.ClassOrigin;
import dev.thunkgraph.hashing.classpath.ClassPathEntry;
import dev.thunkgraph.hashing.classpath.CodeElement;
import dev.thunkgraph.hashing.classpath.CodeElement.Kind;
import dev.thunkgraph.hashing.code.FingerprintException;
import dev.thunkgraph.hashing.effects.Effect;
import dev.thunkgraph.hashing.effects.KnownLibraries;
import dev.thunkgraph.hashing.libraries.LibrarySummary;
import dev.thunkgraph.hashing.reach.NamedHashes;
import dev.thunkgraph.hashing.reach.ProgramEffects.Reflection;
import dev.thunkgraph.hashing.reach.ProgramSearch;
import dev.thunkgraph.hashing.reach.ReachRoot;
import dev.thunkgraph.hashing.reach.ReachableCode;
import dev.thunkgraph.hashing.state.Callee;
import dev.thunkgraph.hashing.state.Code;
import dev.thunkgraph.hashing.state.InstanceRef;
import dev.thunkgraph.hashing.state.Lambdas;
import dev.thunkgraph.hashing.state.ObjectHash;
import dev.thunkgraph.hashing.state.ObjectHashCache;
import dev.thunkgraph.hashing.state.ObjectHasher;
import dev.thunkgraph.hashing.state.Observations;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Date;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Computes the hash of one function or class, in which the other functions that it refers to stand
 * only by position. Held objects bring in code, code reads more objects, and a library may reflect
 * on more code, so the search repeats until it finds nothing new.
 */
final class Identity {
  /** Stands for Thunkgraph's own classes. It changes when what they compute does. */
  private static final String FORMAT = "thunkgraph 2";

  /** What any method may depend on, and so is in the identity of code that can call any. */
  private static final List<Effect> DEFAULTS =
      List.of(Effect.LOCALE, Effect.LOCALE_DATA, Effect.TIME_ZONE, Effect.CHARSET);

  /** What else an identity holds only if code that is known to run depends on it. */
  private static final Map<Effect, String> OTHER_INPUTS =
      new EnumMap<>(
          Map.ofEntries(
              Map.entry(Effect.PROPERTY, "the property "),
              Map.entry(Effect.VARIABLE, "the variable "),
              Map.entry(Effect.RESOURCE, "the resource "),
              Map.entry(Effect.SERVICE, "the service "),
              Map.entry(Effect.STATIC, "the field "),
              Map.entry(Effect.PROVIDERS, "the JDK's providers "),
              Map.entry(Effect.SECURITY, "the security providers "),
              Map.entry(Effect.DIGEST, "the digest "),
              Map.entry(Effect.STACK_TRACE, "a stack trace "),
              Map.entry(Effect.CLASS_BY_NAME, "classes by name "),
              Map.entry(Effect.PROCESSORS, "the number of processors ")));

  final NamedHashes parts = new NamedHashes();
  final Observations found;

  private final HashBuilder sum = new HashBuilder().add(FORMAT);
  private final Numbering<ReachRoot> roots;
  private final Numbering<Callee> callees = new Numbering<>();
  private final Numbering<Object> instances = new Numbering<>();

  /** The parts that stand for the code of libraries. */
  private final Map<String, Hash> libraryParts = new TreeMap<>();

  private boolean settled = true;

  /** See {@code Fingerprint#callsAnyMethod}. */
  boolean callsAnyMethod;

  private Identity(Numbering<ReachRoot> roots, boolean isVouchedFor) {
    this(roots, isVouchedFor, new ArrayList<>(0));
  }

  private Identity(
      Numbering<ReachRoot> roots, boolean isVouchedFor, List<ObjectHashCache.Entry> cachedHashes) {
    this.roots = roots;
    this.found = new Observations(isVouchedFor, cachedHashes);
  }

  static Identity of(Code code) {
    try {
      return find(code);
    } catch (FingerprintException e) {
      throw new FingerprintException(
          "operator '" + code.name() + "' has no identity: " + e.getMessage(), e);
    }
  }

  private static Identity find(Code code) {
    Object body = code.body();
    SerializedLambda lambda = Lambdas.describe(body).orElse(null);
    Optional<String> version = code.pinnedVersion();
    Numbering<ReachRoot> roots = new Numbering<>();
    if (version.isEmpty()) {
      roots.add(
          lambda == null
              ? ReachRoot.of(body.getClass(), true)
              : ReachRoot.of(body.getClass(), lambda));
      try {
        return search(code, lambda, roots, Reflection.NONE);
      } catch (NoBytecodeException e) {
        Identity identity = new Identity(roots, true);
        identity.add(
            "name",
            new HashBuilder().add(code.name()).add(ObjectHasher.uniqueHashOf(body)).finish());
        identity.found.doubt(
            e.getMessage() + ". To have it cached, vouch for its code with version(\"1\")");
        return identity;
      }
    }
    Identity identity = new Identity(roots, true);
    identity.add("version", HashBuilder.of(version.get()));
    identity.addDeclaration(code, lambda);
    return identity;
  }

  static Identity ofClass(Class<?> type) {
    return ofClass(type, false);
  }

  /**
   * Why a key does not cover a call of any instance method of a class; null if it does. Code that
   * can call any has the methods of records and enums in its own identity.
   */
  static @Nullable String doubtOfMethods(Class<?> type) {
    Identity all = ofClass(type, true);
    if (all.found.doubt() != null || type.isRecord() || type.isEnum()) {
      return all.found.doubt();
    }
    String input = all.inputMissingFrom(ofClass(type));
    return input == null
        ? null
        : "it can call by reflection a method that uses "
            + input.strip()
            + ". To have it cached, make that method a getter or the class a record";
  }

  private @Nullable String inputMissingFrom(Identity other) {
    for (Map.Entry<Effect, String> kind : OTHER_INPUTS.entrySet()) {
      for (String name : found.findings.of(kind.getKey())) {
        if (!other.found.findings.of(kind.getKey()).contains(name)) {
          return kind.getValue() + name.replace(StringPattern.ANY, "*");
        }
      }
    }
    for (Map.Entry<String, Hash> part : libraryParts.entrySet()) {
      if (!part.getValue().equals(other.libraryParts.get(part.getKey()))) {
        return part.getKey();
      }
    }
    return null;
  }

  /** With {@code withAllMethods}, it is judged as if each of its instance methods were called. */
  private static Identity ofClass(Class<?> type, boolean withAllMethods) {
    Numbering<ReachRoot> roots = new Numbering<>();
    Identity plain = new Identity(roots, false);
    if (ClassOrigin.isBuiltIn(type)) {
      plain.add("class " + type.getSimpleName(), HashBuilder.of(type.getName()));
      if (Date.class.isAssignableFrom(type)) {
        // It prints itself in the default time zone.
        plain.found.findings.add(Effect.TIME_ZONE, "");
        new JvmSettings(plain).add(plain.found.findings, List.of());
      }
      return plain;
    }
    try {
      if (isOfKnownLibrary(type)) {
        plain.addPackageOf(type);
        return plain;
      }
      roots.add(ReachRoot.of(type, true));
      if (Codec.class.isAssignableFrom(type)) {
        roots.add(ReachRoot.of(new CodeElement(Kind.METHOD, type, "<init>", "()V")));
      } else if (!ClassFile.isValue(type)) {
        roots.add(ReachRoot.of(new CodeElement(Kind.VALUE, type)));
      }
      if (withAllMethods) {
        for (Class<?> at : ClassFile.hierarchy(type)) {
          if (!ClassOrigin.isBuiltIn(at)) {
            roots.add(ReachRoot.of(new CodeElement(Kind.MEMBERS, at)));
          }
        }
      }
      return search(null, null, roots, withAllMethods ? Reflection.METHODS : Reflection.NONE);
    } catch (NoBytecodeException e) {
      plain.add("class " + type.getSimpleName(), ObjectHasher.uniqueHashOf(type));
      plain.found.doubt(String.valueOf(e.getMessage()));
      plain.settled = false;
      return plain;
    } catch (FingerprintException e) {
      throw new FingerprintException(
          "the values of " + type.getName() + " have no identity: " + e.getMessage(), e);
    }
  }

  /**
   * Whether it is a class of data, such as a JSON node, whose library is known to read nothing
   * else.
   */
  private static boolean isOfKnownLibrary(Class<?> type) {
    String name = JvmNames.internal(type);
    return !ClassFile.isValue(type)
        && ClassOrigin.of(type).entry != null
        && (KnownLibraries.contains(name) || Adapters.isGenerated(type));
  }

  /**
   * Adds the library's classes beside a class and its superclasses, or its own if it is generated.
   */
  private void addPackageOf(Class<?> type) {
    for (Class<?> at = type; at != null && !ClassOrigin.isBuiltIn(at); at = at.getSuperclass()) {
      ClassPathEntry entry = ClassOrigin.of(at).entry;
      String name = JvmNames.internal(at);
      add("class " + at.getSimpleName(), HashBuilder.of(ClassFile.of(at).bytes));
      if (entry != null && KnownLibraries.contains(name)) {
        add(
            entry.label(),
            entry.hashOf(entry.filesUnder(name.substring(0, name.lastIndexOf('/') + 1))));
      }
    }
  }

  /** The defaults of the JVM, as code that uses them all would have them. */
  static Identity ofDefaults() {
    Identity identity = new Identity(new Numbering<>(), true);
    identity.addDefaults();
    new JvmSettings(identity).add(identity.found.findings, List.of());
    return identity;
  }

  private void addDefaults() {
    for (Effect effect : DEFAULTS) {
      found.findings.add(effect, "");
    }
  }

  /** Without {@code code}, the first root is a class of values. */
  private static Identity search(
      @Nullable Code code,
      @Nullable SerializedLambda lambda,
      Numbering<ReachRoot> roots,
      Reflection least) {
    List<ObjectHashCache.Entry> cachedHashes = new ArrayList<>(0);
    for (Reflection reflection = least; ; ) {
      int known = roots.items().size();
      ReachableCode reach = ReachableCode.of(roots.items(), reflection, code == null);
      Identity identity = new Identity(roots, code != null && code.vouchesForWorld(), cachedHashes);
      identity.found.reach = reach;
      if (code != null) {
        identity.addDeclaration(code, lambda);
      }
      identity.addProgram(reach);
      if (roots.items().size() > known) {
        continue;
      }
      Reflection needed = identity.addLibraries(reach, code != null && code.isUncached());
      if (roots.items().size() == known && reflection.includes(needed)) {
        identity.addEnvironment(reach);
        if (!identity.found.watch.confirmMemos(reach.hash)) {
          continue;
        }
        identity.settled &= code != null || identity.found.doubt() == null;
        // The classes of its arguments are judged at each call.
        identity.settled &= code == null || code.vouchesForWorld() || !identity.callsAnyMethod;
        return identity;
      }
      reflection = reflection.includes(needed) ? reflection : needed;
    }
  }

  List<Callee> callees() {
    return callees.items();
  }

  boolean isSettled() {
    return settled && found.watch.isEmpty();
  }

  /** May be called once. */
  Hash finish() {
    return sum.add(found.doubt() == null ? "" : "uncached").finish();
  }

  private void addDeclaration(Code code, @Nullable SerializedLambda lambda) {
    add("name", HashBuilder.of(code.name()));
    if (!code.keyedOptions().isEmpty()) {
      add("options", HashBuilder.of(code.keyedOptions()));
    }
    Object body = code.body();
    if (lambda == null) {
      add("captured fields", ObjectHasher.ofBody(body, found));
      return;
    }
    for (int i = 0; i < lambda.getCapturedArgCount(); i++) {
      add("captured " + i, ObjectHasher.ofCaptured(body, lambda, i, found));
    }
  }

  private void addProgram(ReachableCode reach) {
    sum.add("code").add(reach.hash);
    parts.addAll(reach.parts);
    if (reach.variableNames != null) {
      add("variable names", reach.variableNames);
    }
    for (Field field : reach.statics) {
      addStatic(field);
    }
    for (Class<?> type : reach.behaviour.constructed) {
      roots.add(ReachRoot.of(new CodeElement(Kind.MEMBERS, type)));
    }
    for (Class<?> type : reach.behaviour.shown) {
      roots.add(ReachRoot.of(reach.membersOf(type)));
    }
    found.findings.addAll(reach.behaviour.findings);
    found.watch.behaviour = reach.behaviour;
  }

  private void addStatic(Field field) {
    String name = JvmNames.member(field.getDeclaringClass(), field.getName());
    add("static " + name, ObjectHasher.ofStatic(field, name, found));
  }

  /** Returns how far the program and its libraries reflect. */
  private Reflection addLibraries(ReachableCode reach, boolean isUncached) {
    boolean reflectsItself =
        found.findings.has(Effect.REFLECTION) || found.findings.has(Effect.CLASS_BY_NAME);
    SortedSet<String> requests = new TreeSet<>(reach.behaviour.requests);
    if (isUncached
        || found.doubt() != null
        || (found.findings.has(Effect.WORLD) && !found.isVouchedFor)) {
      // No result outlives its root, so only what tells this function from others matters.
      return reflectsItself || !requests.isEmpty() ? Reflection.PROPERTIES : Reflection.NONE;
    }
    for (String pattern : resources()) {
      requests.add("resource " + pattern);
    }
    requests.addAll(found.findings.has(Effect.PROVIDERS) ? Set.of("providers") : Set.of());
    requests.addAll(found.findings.has(Effect.CLASS_BY_NAME) ? Set.of("classes") : Set.of());
    if (!requests.isEmpty()) {
      LibrarySummary libraries = LibrarySummary.of(reach.own, requests);
      for (Map.Entry<String, Hash> part : libraries.parts()) {
        add(part.getKey(), part.getValue());
        libraryParts.put(part.getKey(), part.getValue());
      }
      found.findings.addAll(libraries.findings);
    }
    if (!found.findings.has(Effect.WORLD) || found.isVouchedFor) {
      addLibraryStatics(reach);
      if (reach.reflection != Reflection.NONE) {
        addUnnamedClasses(reach);
      }
    }
    if (reflectsItself) {
      return Reflection.STATICS;
    }
    if (found.findings.has(Effect.INVOCATION)) {
      return Reflection.METHODS;
    }
    return found.findings.has(Effect.REFLECTION) || found.findings.has(Effect.CLASS_BY_NAME)
        ? Reflection.PROPERTIES
        : Reflection.NONE;
  }

  private void addLibraryStatics(ReachableCode reach) {
    for (String name : found.findings.of(Effect.STATIC)) {
      int dot = name.lastIndexOf('.');
      Class<?> owner = ClassFile.load(reach.own.function, name.substring(0, dot));
      if (owner != null && ClassFile.tryToInitialise(owner)) {
        addStatic(ClassFile.declaredField(owner, name.substring(dot + 1)));
      }
    }
  }

  /** Any value can come in an argument, and data can name any subclass of what it is read as. */
  private void addUnnamedClasses(ReachableCode reach) {
    boolean findsValues =
        reach.reflection.includes(Reflection.METHODS) && roots.items().get(0).mayTakeValues();
    callsAnyMethod = findsValues;
    if (findsValues) {
      addDefaults();
    }
    boolean findsSubclasses = found.findings.has(Effect.CLASS_BY_NAME);
    for (Class<?> type :
        findsValues || findsSubclasses ? ProgramSearch.classesOf(reach.own) : List.<Class<?>>of()) {
      boolean isFound = findsValues && (type.isRecord() || type.isEnum());
      for (Class<?> parent : findsSubclasses ? ClassFile.hierarchy(type) : List.<Class<?>>of()) {
        isFound |= reach.isOwn(parent) && reach.shows(parent);
      }
      if (isFound && !reach.shows(type)) {
        roots.add(ReachRoot.of(new CodeElement(Kind.MEMBERS, type)));
      }
    }
  }

  private SortedSet<String> resources() {
    SortedSet<String> patterns = new TreeSet<>(found.findings.of(Effect.RESOURCE));
    for (String service : found.findings.of(Effect.SERVICE)) {
      patterns.add(ClassPathEntry.SERVICES + service);
    }
    return patterns;
  }

  private void addEnvironment(ReachableCode reach) {
    for (String reason : found.findings.of(Effect.WORLD)) {
      found.markReadsWorld(reason);
    }
    if (found.findings.has(Effect.URL_READ) && mayHaveOtherUrl()) {
      found.markReadsWorld(found.findings.of(Effect.URL_READ).first());
    }
    if (found.findings.has(Effect.OTHER_LOADER)
        && (!resources().isEmpty() || found.findings.has(Effect.CLASS_BY_NAME))) {
      found.markReadsWorld(
          "it finds resources or classes by name, and holds a class loader that is not its own");
    }
    new JvmSettings(this).add(found.findings, reach.strings);
    if (found.doubt() == null && !resources().isEmpty()) {
      FolderResources.addFolders(reach.own, resources(), this);
    }
    if (found.doubt() == null && found.findings.has(Effect.CLASS_BY_NAME)) {
      FolderResources.addClasses(reach.own, this);
    }
    if (found.doubt() == null && found.findings.has(Effect.STACK_TRACE)) {
      FolderResources.addLineNumbers(reach.own, this);
    }
  }

  /** Whether a URL can come from elsewhere than a search for a resource, whose files count. */
  private boolean mayHaveOtherUrl() {
    return !found.findings.has(Effect.RESOURCE)
        || found.findings.has(Effect.OTHER_URL)
        || found.findings.has(Effect.CLASS_BY_NAME)
        // The methods of a value may make one.
        || roots.items().get(0).mayTakeValues();
  }

  void add(String name, Hash hash) {
    sum.add("part").add(hash);
    parts.add(name, hash);
  }

  private void add(String name, ObjectHash hashed) {
    Hash hash = hashed.hash();
    for (Object ref : hashed.refs()) {
      if (ref instanceof InstanceRef) {
        hash = new HashBuilder().add(hash).add(instances.numberOf(ref)).finish();
      }
    }
    add(name, hash);
    settled &= hashed.settled();
    for (Object ref : hashed.refs()) {
      if (ref instanceof Callee callee) {
        sum.add("callee").add(callees.numberOf(callee));
      } else if (ref instanceof ReachRoot root) {
        ReachableCode reach = found.reach;
        sum.add("root").add(roots.numberOf(root));
        if (reach != null && reach.reflection != Reflection.NONE && root.isClassObject()) {
          roots.add(ReachRoot.of(reach.membersOf(root.type)));
        }
      }
    }
  }
}
