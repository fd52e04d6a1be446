package dev.thunkgraph.hashing.effects;

import dev.thunkgraph.hashing.bytecode.DataFlow;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.bytecode.StringPattern;
import dev.thunkgraph.hashing.classpath.ClassPath;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Lists the effects of the calls that leave a {@link CallGraph}. It adds the classes that the code
 * loads by name to the graph, and repeats until nothing is new.
 */
public final class EffectScan {
  private static final int MOST_CALLS_NAMED = 4;
  private static final String URL_READ = "URL.openStream";
  private static final String TIMES = "tT";
  private static final String NUMBERS = "deEfgGaA";
  private static final Set<String> MAP_LOOK_UPS =
      Set.of("get", "getOrDefault", "containsKey", "getProperty");

  /** The classes that are made by name or as services. */
  public final Set<String> constructed = new LinkedHashSet<>();

  private final CallGraph graph;
  private final ClassPath classPath;
  private final KnownLibraries exemptions;

  /** The organisations whose class names have been looked for among the strings, in this round. */
  private final Set<String> searched = new HashSet<>();

  /** The calls that do I/O or read a clock, each with a sentence on where it is first made. */
  private final Map<String, String> worldCalls = new LinkedHashMap<>();

  private EffectSet findings = new EffectSet();

  public EffectScan(CallGraph graph, ClassPath classPath, KnownLibraries exemptions) {
    this.graph = graph;
    this.classPath = classPath;
    this.exemptions = exemptions;
  }

  public EffectSet run() {
    for (int known = -1; known < graph.bodies.size(); ) {
      graph.complete();
      known = graph.bodies.size();
      findings = new EffectSet();
      searched.clear();
      for (CallGraph.Site exit : List.copyOf(graph.exits)) {
        scan(exit);
      }
      graph.complete();
    }
    for (CallGraph.Body body : graph.bodies) {
      if ((body.method.access & Opcodes.ACC_NATIVE) != 0) {
        String method = JvmNames.member(body.owner.node.name, body.method.name);
        addWorld(body, "the native method " + method);
      }
    }
    if (graph.classLiterals.contains("java/net/URL")) {
      findings.add(Effect.OTHER_URL, "");
    }
    if (!worldCalls.isEmpty()) {
      boolean isOnlyUrl = worldCalls.keySet().equals(Set.of(URL_READ));
      findings.add(isOnlyUrl ? Effect.URL_READ : Effect.WORLD, describeWorldCalls());
    }
    return findings;
  }

  private void scan(CallGraph.Site exit) {
    List<Effect> defaults = JdkCalls.defaultsOf(exit.owner, exit.name, exit.descriptor);
    for (Effect effect : defaults) {
      if (!findings.has(effect) && !isOnlyReported(exit)) {
        findings.add(effect, "");
      }
    }
    if (JdkCalls.formats(exit.owner, exit.name)
        && !findings.has(Effect.TIME_ZONE)
        && mayConvert(exit, TIMES)
        && !isOnlyReported(exit)) {
      findings.add(Effect.TIME_ZONE, "");
    }
    Effect localeData = findings.has(Effect.LOCALE_DATA) ? null : localeDataOf(exit);
    if (localeData != null && !isOnlyReported(exit)) {
      findings.add(localeData, "");
    }
    if (JdkCalls.usesZoneRules(exit.owner, exit.descriptor)) {
      findings.add(Effect.ZONE_RULES, "");
    }
    Effect effect = JdkCalls.effectOf(exit.owner, exit.name, exit.descriptor);
    if (effect != Effect.RESOURCE
        && JdkCalls.makesUrl(exit.owner, exit.name, exit.descriptor)
        && !isFollowedLater(exit)) {
      findings.add(Effect.OTHER_URL, "");
    }
    if (effect == null) {
      return;
    }
    switch (effect) {
      case WORLD, URL_READ -> addWorld(exit.from, exit.callee());
      case SAMPLE -> {
        if (!isExempt(exit.from, effect) && !isOnlyReported(exit)) {
          addWorld(exit.from, exit.callee());
        }
      }
      case PROPERTY, VARIABLE -> addSettings(exit, effect);
      case LOG_LEVEL -> addLogger(exit);
      case STACK_TRACE -> addStackTrace(exit);
      case DIGEST -> {
        boolean takesFirstProvider =
            exit.descriptor.equals("(Ljava/lang/String;)Ljava/security/MessageDigest;");
        for (String name : names(exit, takesFirstProvider ? 0 : -1)) {
          add(exit.from, effect, name);
        }
      }
      case RESOURCE -> addResources(exit);
      case SERVICE -> addServices(exit);
      case CLASS_BY_NAME -> addClasses(exit);
      case INVOCATION -> {
        findings.add(Effect.REFLECTION, "");
        add(exit.from, effect, "");
      }
      default -> add(exit.from, effect, "");
    }
  }

  private void addStackTrace(CallGraph.Site exit) {
    // A call of a library's method that is named for stack traces is judged where it is made.
    boolean isJudged =
        exit.from != null
            && !graph.scope.isProgram()
            && exit.from.entry.matches(".*\\.get.*StackTrace.*");
    boolean isPrinted =
        exit.from != null
            && exit.instruction != null
            && StackTraces.isOnlyPrinted(exit.from.flow(), exit.instruction);
    if (!isJudged && !isPrinted && !isOnlyReported(exit)) {
      add(exit.from, Effect.STACK_TRACE, "");
    }
  }

  /**
   * The level of a logger can be hashed if that is held in a field which the code never assigns.
   */
  private void addLogger(CallGraph.Site exit) {
    if (isOnlyReported(exit) || isExempt(exit.from, Effect.LOG_LEVEL)) {
      return;
    }
    if (exit.from == null
        || exit.instruction == null
        || exit.instruction.getOpcode() == Opcodes.INVOKESTATIC
        || !Loggers.readsLevel(exit.name, exit.descriptor)) {
      addWorld(exit.from, exit.callee());
      return;
    }
    for (AbstractInsnNode logger : exit.from.flow().sources(exit.instruction, 0)) {
      String owner = logger instanceof FieldInsnNode field ? holderOf(field) : null;
      if (owner == null) {
        addWorld(exit.from, exit.callee());
      } else if (graph.scope.isProgram()) {
        findings.add(Effect.LOG_LEVEL, ((FieldInsnNode) logger).name);
      } else {
        findings.add(Effect.STATIC, owner + "." + ((FieldInsnNode) logger).name);
      }
    }
  }

  /** The class that declares a field, if the logger in it is there before the code runs. */
  private @Nullable String holderOf(FieldInsnNode logger) {
    if ((logger.getOpcode() != Opcodes.GETSTATIC && !graph.scope.isProgram())
        || !Loggers.isLogger(Type.getType(logger.desc).getInternalName())) {
      return null;
    }
    String owner = graph.declarerOf(logger);
    int assignment = logger.getOpcode() == Opcodes.GETSTATIC ? Opcodes.PUTSTATIC : Opcodes.PUTFIELD;
    for (CallGraph.Body body : graph.bodies) {
      for (AbstractInsnNode instruction : body.method.instructions) {
        if (instruction.getOpcode() == assignment
            && !body.method.name.equals("<clinit>")
            && instruction instanceof FieldInsnNode store
            && store.name.equals(logger.name)
            && Objects.equals(graph.declarerOf(store), owner)) {
          return null;
        }
      }
    }
    return owner;
  }

  /** Whether it is a program's call of a library, which has a scan of its own. */
  private boolean isFollowedLater(CallGraph.Site exit) {
    return graph.scope.isProgram()
        && !JdkCalls.isBuiltIn(exit.owner)
        && !KnownLibraries.isNotFollowed(exit.owner);
  }

  private boolean isExempt(CallGraph.@Nullable Body body, Effect effect) {
    return body != null && exemptions.exempts(body.owner.node.name, effect);
  }

  private void add(CallGraph.@Nullable Body body, Effect effect, String name) {
    if (!isExempt(body, effect)) {
      findings.add(effect, name);
    }
  }

  private void addWorld(CallGraph.@Nullable Body body, String call) {
    String place =
        body == null ? "" : " in " + JvmNames.place(body.owner.node.name, body.method.name);
    if (!isExempt(body, Effect.WORLD)) {
      String way = body == null || graph.scope.isProgram() ? "" : body.entry + ", which can reach ";
      worldCalls.putIfAbsent(call, "it uses " + way + call + place);
    }
  }

  /** Names several calls, since a user who declares the operator pure answers for them all. */
  private String describeWorldCalls() {
    List<String> calls = new ArrayList<>(worldCalls.keySet());
    int shown = Math.min(calls.size(), MOST_CALLS_NAMED);
    return worldCalls.values().iterator().next()
        + (shown > 1 ? ", and also " + String.join(", ", calls.subList(1, shown)) : "")
        + (calls.size() > shown ? " and " + (calls.size() - shown) + " more such calls" : "");
  }

  private static boolean isOnlyReported(CallGraph.Site exit) {
    if (exit.from == null || exit.instruction == null) {
      return false;
    }
    DataFlow flow = exit.from.flow();
    // A call whose value is dropped may have changed its receiver.
    return LogOnlyValues.reports(flow, exit.instruction)
        || ((exit.name.equals("<init>")
                || (!flow.uses(exit.instruction).isEmpty() && !exit.owner.startsWith("java/io/")))
            && isWithoutObjects(exit)
            && LogOnlyValues.isOnlyReported(flow, exit.instruction));
  }

  /** A constructor that wraps a stream works on more than the object that it gives. */
  private static boolean isWithoutObjects(CallGraph.Site exit) {
    return !exit.name.equals("<init>") || exit.descriptor.equals("()V");
  }

  /** How much of the JDK's data on locales a call can use; null if none that an update changes. */
  private @Nullable Effect localeDataOf(CallGraph.Site exit) {
    if (!JdkCalls.formats(exit.owner, exit.name)) {
      return JdkCalls.usesLocaleData(exit.owner, exit.name, exit.descriptor)
              && !takesConstant(exit, "java/time/format/DateTimeFormatter", ".*")
          ? Effect.LOCALE_DATA
          : null;
    }
    if (mayConvert(exit, TIMES)) {
      return Effect.LOCALE_DATA;
    }
    if (!mayConvert(exit, NUMBERS) || takesConstant(exit, "java/util/Locale", "ROOT|ENGLISH|US")) {
      return null;
    }
    boolean mayHaveOtherLocale =
        exit.descriptor.contains("Ljava/util/Locale;") || exit.owner.equals("java/util/Formatter");
    return mayHaveOtherLocale ? Effect.LOCALE_DATA : Effect.NUMBER_SYMBOLS;
  }

  /** Whether a call's operand of some class is a constant of that class, with a matching name. */
  private static boolean takesConstant(CallGraph.Site exit, String type, String names) {
    if (exit.from == null || exit.instruction == null) {
      return false;
    }
    DataFlow flow = exit.from.flow();
    int index =
        CallGraph.operandTypes(exit.owner, exit.descriptor, flow.operandCount(exit.instruction))
            .indexOf(Type.getObjectType(type));
    if (index < 0) {
      return false;
    }
    for (AbstractInsnNode value : flow.sources(exit.instruction, index)) {
      if (!(value instanceof FieldInsnNode field
          && field.owner.equals(type)
          && field.name.matches(names))) {
        return false;
      }
    }
    return true;
  }

  /** Whether the format of a call may have one of these conversions. */
  private boolean mayConvert(CallGraph.Site exit, String conversions) {
    int index = exit.name.equals("formatted") ? 0 : textOperand(exit);
    for (String format : names(exit, index)) {
      if (!StringPattern.isExact(format)
          || format.matches("(?s).*%[-#+ 0-9,.($<]*[" + conversions + "].*")) {
        return true;
      }
    }
    return false;
  }

  /** The position of a call's first string among its operands, or -1. */
  private static int textOperand(CallGraph.Site exit) {
    int index =
        Arrays.asList(Type.getArgumentTypes(exit.descriptor)).indexOf(Type.getType(String.class));
    boolean hasReceiver =
        exit.instruction != null && exit.instruction.getOpcode() != Opcodes.INVOKESTATIC;
    return index >= 0 && hasReceiver ? index + 1 : index;
  }

  private Set<String> names(CallGraph.Site exit, int index) {
    return exit.from == null || exit.instruction == null || index < 0
        ? Set.of(StringPattern.ANY)
        : StringAnalysis.of(graph, exit.from, exit.instruction, index);
  }

  private void addSettings(CallGraph.Site exit, Effect effect) {
    Set<String> patterns;
    if (exit.name.contains("Absolute")) {
      patterns = Set.of("user.dir");
    } else if (exit.name.equals("version")) {
      patterns = takesOnlyFeature(exit) ? Set.of() : Set.of("java.runtime.version");
    } else if (exit.descriptor.startsWith("()") && exit.from != null && exit.instruction != null) {
      patterns = keysOfTable(exit.from, exit.instruction);
    } else {
      patterns = names(exit, textOperand(exit));
    }
    for (String pattern : new TreeSet<>(patterns)) {
      if (!pattern.equals(StringPattern.ANY)) {
        findings.add(effect, pattern);
      } else if (isExempt(exit.from, effect)) {
        findings.add(
            effect, KnownLibraries.settingsOf(Objects.requireNonNull(exit.from).owner.node.name));
      } else {
        findings.add(effect, pattern);
        addWorld(exit.from, exit.callee() + " with a computed name");
      }
    }
  }

  /** Every identity has the feature number of the JDK's version. */
  private static boolean takesOnlyFeature(CallGraph.Site exit) {
    if (exit.from == null || exit.instruction == null) {
      return false;
    }
    for (DataFlow.Operand use : exit.from.flow().uses(exit.instruction)) {
      MethodInsnNode call = use.asReceiver();
      if (call == null || !(call.name.equals("feature") || call.name.equals("major"))) {
        return false;
      }
    }
    return true;
  }

  /** The names that are looked up in the table of all properties or variables. */
  private Set<String> keysOfTable(CallGraph.Body body, AbstractInsnNode table) {
    Set<String> patterns = new HashSet<>();
    for (DataFlow.Operand use : body.flow().uses(table)) {
      MethodInsnNode call = use.asReceiver();
      patterns.addAll(
          call != null && MAP_LOOK_UPS.contains(call.name)
              ? StringAnalysis.of(graph, body, call, 1)
              : Set.of(StringPattern.ANY));
    }
    return patterns;
  }

  private void addResources(CallGraph.Site exit) {
    if (exit.owner.equals("java/lang/Package")) {
      add(exit.from, Effect.RESOURCE, JarFile.MANIFEST_NAME);
      return;
    }
    for (String name : names(exit, textOperand(exit))) {
      if (exit.name.equals("getBundle")) {
        add(
            exit.from,
            Effect.RESOURCE,
            StringPattern.join(StringPattern.prefixOf(name).replace('.', '/'), StringPattern.ANY));
      } else if (name.startsWith("/")) {
        add(exit.from, Effect.RESOURCE, name.substring(1));
      } else if (!exit.owner.equals("java/lang/Class") || name.startsWith(StringPattern.ANY)) {
        add(exit.from, Effect.RESOURCE, name);
      } else {
        for (String type : classOperand(exit, 0)) {
          String folder =
              StringPattern.isExact(type) ? type.substring(0, type.lastIndexOf('/') + 1) : type;
          add(exit.from, Effect.RESOURCE, StringPattern.join(folder, name));
        }
      }
    }
  }

  /** The classes that an operand can be: the names of literals, or else any. */
  private static Set<String> classOperand(CallGraph.Site exit, int index) {
    if (exit.from == null || exit.instruction == null) {
      return Set.of(StringPattern.ANY);
    }
    Set<String> names = new TreeSet<>();
    for (AbstractInsnNode value : exit.from.flow().sources(exit.instruction, index)) {
      names.add(
          value instanceof LdcInsnNode load && load.cst instanceof Type type
              ? type.getInternalName()
              : StringPattern.ANY);
    }
    return names;
  }

  private void addServices(CallGraph.Site exit) {
    Set<String> services = classOperand(exit, exit.descriptor.contains("ModuleLayer") ? 1 : 0);
    if (services.contains(StringPattern.ANY)) {
      services = new TreeSet<>(graph.classLiterals);
    }
    for (String service : services) {
      String name = service.replace('/', '.');
      findings.add(Effect.SERVICE, name);
      for (String provider : classPath.providersOf(name)) {
        construct(exit, provider);
      }
    }
  }

  private void addClasses(CallGraph.Site exit) {
    for (String name : new TreeSet<>(names(exit, textOperand(exit)))) {
      if (StringPattern.isExact(name)) {
        construct(exit, name);
      } else if (graph.scope.isProgram() || exit.from == null) {
        addWorld(exit.from, exit.callee() + " with a computed name");
        findings.add(Effect.CLASS_BY_NAME, "");
      } else {
        add(exit.from, Effect.CLASS_BY_NAME, "");
        if (exit.name.startsWith("read")
            || exemptions.loadsAnyClassInData(exit.from.owner.node.name, graph.scope)) {
          addWorld(exit.from, exit.callee() + " with a name from its data");
        }
        String organisation = JvmNames.organisationOf(exit.from.owner.node.name);
        for (String text :
            searched.add(organisation) ? List.copyOf(graph.strings) : List.<String>of()) {
          if (!organisation.isEmpty()
              && text.replace('.', '/').startsWith(organisation)
              && text.indexOf('/') < 0) {
            construct(exit, text);
          }
        }
      }
    }
  }

  private void construct(CallGraph.Site exit, String className) {
    String name = className.replace('.', '/');
    if (constructed.add(name)) {
      graph.enter(exit.from == null ? exit.callee() : exit.from.entry);
      graph.construct(name);
    }
  }
}
