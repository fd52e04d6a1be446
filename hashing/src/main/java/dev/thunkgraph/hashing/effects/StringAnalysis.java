package dev.thunkgraph.hashing.effects;

import dev.thunkgraph.hashing.bytecode.Bytecode;
import dev.thunkgraph.hashing.bytecode.DataFlow;
import dev.thunkgraph.hashing.bytecode.StringPattern;
import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Works out which strings an operand can be, as {@link StringPattern}s. It follows constants,
 * concatenations and the arguments of callers.
 */
final class StringAnalysis {
  private static final int MOST_PATTERNS = 64;
  private static final int DEEPEST = 12;
  private static final Set<String> UNKNOWN = Set.of(StringPattern.ANY);

  private final CallGraph graph;
  private int depth;
  private int steps;

  private StringAnalysis(CallGraph graph) {
    this.graph = graph;
  }

  static Set<String> of(CallGraph graph, CallGraph.Body body, AbstractInsnNode user, int index) {
    return new StringAnalysis(graph).ofOperand(body, user, index);
  }

  private Set<String> ofOperand(CallGraph.Body body, AbstractInsnNode user, int index) {
    if (depth == DEEPEST || ++steps > DEEPEST * MOST_PATTERNS) {
      return UNKNOWN;
    }
    depth++;
    Set<String> patterns = new HashSet<>();
    for (AbstractInsnNode value : body.flow().sources(user, index)) {
      patterns.addAll(ofValue(body, value));
    }
    depth--;
    return patterns;
  }

  private Set<String> ofValue(CallGraph.Body body, AbstractInsnNode value) {
    int parameter = body.flow().parameters.indexOf(value);
    if (parameter >= 0) {
      return ofParameter(body, parameter);
    }
    if (value instanceof LdcInsnNode load && load.cst instanceof String text) {
      return Set.of(StringPattern.join(text, ""));
    }
    if (value instanceof InvokeDynamicInsnNode call
        && call.name.equals("makeConcatWithConstants")
        && call.bsmArgs.length == 1) {
      String[] texts = ((String) call.bsmArgs[0]).split(StringPattern.ANY, -1);
      Set<String> patterns = Set.of(texts[0]);
      for (int i = 1; i < texts.length; i++) {
        patterns = join(join(patterns, ofOperand(body, call, i - 1)), Set.of(texts[i]));
      }
      return patterns;
    }
    if (value instanceof MethodInsnNode call && call.owner.startsWith("java/lang/String")) {
      return ofTextCall(body, call);
    }
    if (value.getOpcode() == Opcodes.NEW && isChained(body.flow(), value, 2)) {
      for (DataFlow.Operand use : body.flow().uses(value)) {
        if (use.instruction instanceof MethodInsnNode call && call.name.equals("<init>")) {
          return call.desc.equals("()V") ? Set.of("") : ofOperand(body, call, 1);
        }
      }
    }
    return UNKNOWN;
  }

  /** Compilers before Java 9 concatenate with a chain of calls on a builder. */
  private Set<String> ofTextCall(CallGraph.Body body, MethodInsnNode call) {
    if (call.name.equals("toString")) {
      return ofOperand(body, call, 0);
    }
    boolean appends =
        call.name.equals("append")
            && Type.getArgumentCount(call.desc) == 1
            && isChained(body.flow(), call, 1);
    return appends || call.name.equals("concat")
        ? join(ofOperand(body, call, 0), ofOperand(body, call, 1))
        : UNKNOWN;
  }

  private static boolean isChained(DataFlow flow, AbstractInsnNode builder, int calls) {
    for (DataFlow.Operand use : flow.uses(builder)) {
      MethodInsnNode call = use.asReceiver();
      if (call == null || !call.owner.startsWith("java/lang/String")) {
        return false;
      }
    }
    return flow.uses(builder).size() == calls;
  }

  private Set<String> ofParameter(CallGraph.Body callee, int index) {
    if (callee.isCalledFromOutside) {
      return UNKNOWN;
    }
    boolean isStatic = (callee.method.access & Opcodes.ACC_STATIC) != 0;
    Set<String> patterns = new HashSet<>();
    for (CallGraph.Site site : graph.callsOf(callee.method.name + callee.method.desc)) {
      if (site.from != null
          && site.instruction != null
          && isStatic == (site.instruction.getOpcode() == Opcodes.INVOKESTATIC)
          && areRelated(site.owner, callee.owner.node.name)) {
        patterns.addAll(ofOperand(site.from, site.instruction, index));
      }
    }
    return patterns.isEmpty() ? UNKNOWN : patterns;
  }

  private boolean areRelated(String called, String declaring) {
    Bytecode type = graph.scope.find(called);
    return (type != null && (type.node.access & Opcodes.ACC_INTERFACE) != 0)
        || graph.supertypesOf(called).contains(declaring)
        || graph.supertypesOf(declaring).contains(called);
  }

  private static Set<String> join(Set<String> firsts, Set<String> seconds) {
    Set<String> patterns = new HashSet<>();
    for (String first : firsts) {
      for (String second : seconds.size() * firsts.size() > MOST_PATTERNS ? UNKNOWN : seconds) {
        patterns.add(StringPattern.join(first, second));
      }
    }
    return patterns;
  }
}
