package dev.thunkgraph.hashing.effects;

import dev.thunkgraph.hashing.bytecode.DataFlow;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.bytecode.Numbering;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Decides whether a value, such as a time or a count, is only logged, printed or slept for. Such a
 * value cannot change a result.
 */
public final class LogOnlyValues {
  /** Classes whose methods only turn values into others. */
  private static final List<String> CONVERTERS =
      List.of(
          "java/lang/String",
          "java/lang/Math",
          "java/lang/Long",
          "java/lang/Integer",
          "java/lang/Double",
          "java/lang/Float",
          "java/lang/Number",
          "java/lang/StackTraceElement",
          "java/time/",
          "java/util/UUID",
          "java/util/Date",
          "java/util/concurrent/TimeUnit",
          "java/util/concurrent/ThreadLocalRandom",
          KnownLibraries.STOPWATCH);

  private static final String BUILDER = "java/lang/StringBuilder";

  private static final Set<String> DESCRIPTIONS =
      Set.of("toString", "size", "getMessage", "getClass", "getName", "getSimpleName");

  private final DataFlow flow;
  private final AbstractInsnNode origin;
  private final Numbering<AbstractInsnNode> values = new Numbering<>();

  private LogOnlyValues(DataFlow flow, AbstractInsnNode origin) {
    this.flow = flow;
    this.origin = origin;
  }

  /**
   * Whether nothing that is made from what an instruction gives can reach the method's result. A
   * value that is read from a field may also go back into that field.
   */
  public static boolean isOnlyReported(DataFlow flow, AbstractInsnNode instruction) {
    LogOnlyValues reporting = new LogOnlyValues(flow, instruction);
    if (instruction instanceof MethodInsnNode call && call.name.equals("<init>")) {
      reporting.values.addAll(flow.sources(call, 0));
    } else {
      reporting.values.add(instruction);
    }
    for (int i = 0; i < reporting.values.items().size(); i++) {
      for (DataFlow.Operand use : flow.uses(reporting.values.items().get(i))) {
        if (!reporting.follow(use)) {
          return false;
        }
      }
    }
    return true;
  }

  /** Whether a call logs, prints on the console or sleeps. */
  static boolean reports(DataFlow flow, MethodInsnNode call) {
    if (!call.owner.equals("java/io/PrintStream")) {
      return Loggers.onlyLogs(call.owner, call.name, call.desc)
          || (call.owner.startsWith("java/")
              && (call.name.equals("sleep")
                  || call.name.equals("parkNanos")
                  || call.name.equals("onSpinWait")));
    }
    for (AbstractInsnNode stream : flow.sources(call, 0)) {
      if (!(stream instanceof FieldInsnNode field && field.owner.equals("java/lang/System"))) {
        return false;
      }
    }
    return true;
  }

  private boolean follow(DataFlow.Operand use) {
    AbstractInsnNode user = use.instruction;
    int opcode = user.getOpcode();
    if (user instanceof MethodInsnNode call) {
      return followCall(call, use.index);
    }
    if (user instanceof JumpInsnNode jump) {
      return onlyGuardsReports(jump);
    }
    if (opcode == Opcodes.AASTORE) {
      return use.index == 0 || addNewObjects(flow.sources(user, 0));
    }
    if (user instanceof FieldInsnNode store) {
      return (opcode == Opcodes.PUTFIELD || opcode == Opcodes.PUTSTATIC)
          && origin instanceof FieldInsnNode load
          && load.name.equals(store.name)
          && load.owner.equals(store.owner);
    }
    values.add(user);
    return computes(user) || (opcode == Opcodes.AALOAD && use.index == 0);
  }

  private static boolean computes(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    return (opcode >= Opcodes.IADD && opcode <= Opcodes.DCMPG)
        || (instruction instanceof InvokeDynamicInsnNode call
            && call.bsm.getOwner().equals("java/lang/invoke/StringConcatFactory"));
  }

  private boolean followCall(MethodInsnNode call, int index) {
    if (reports(flow, call)) {
      return true;
    }
    values.add(call);
    if (call.owner.startsWith("java/util/concurrent/atomic/")) {
      // Whoever reads a static counter in turn is judged on that.
      return index == 0
          || (!call.owner.contains("Reference")
              && flow.sources(call, 0).stream()
                  .allMatch(it -> it.getOpcode() == Opcodes.GETSTATIC));
    }
    boolean isCommand = call.desc.endsWith("V") && !call.name.equals("<init>");
    if (!(JvmNames.startsWithAny(call.owner, CONVERTERS) || describes(call)) || isCommand) {
      return false;
    }
    boolean changesReceiver =
        call.name.equals("<init>") || call.owner.startsWith("java/lang/StringB");
    return index == 0 || !changesReceiver || addNewObjects(flow.ancestors(call, 0));
  }

  /** Whether a call only says something about an object of the JDK or of a logging library. */
  private static boolean describes(MethodInsnNode call) {
    return Loggers.isLogger(call.owner)
        || (call.owner.startsWith("java/") && DESCRIPTIONS.contains(call.name));
  }

  /** Follows the array or builder that a value went into, unless other code may hold it. */
  private boolean addNewObjects(Collection<AbstractInsnNode> holders) {
    boolean isNew = false;
    for (AbstractInsnNode holder : holders) {
      if (holder.getOpcode() == Opcodes.NEW || holder.getOpcode() == Opcodes.ANEWARRAY) {
        values.add(holder);
        isNew = true;
      }
    }
    return isNew;
  }

  /** Whether a branch only decides if something is reported, or whether to wait some more. */
  private boolean onlyGuardsReports(JumpInsnNode jump) {
    InsnList code = flow.method.instructions;
    int start = code.indexOf(jump);
    int end = code.indexOf(jump.label);
    for (int i = start + 1; i < end; i++) {
      AbstractInsnNode guarded = code.get(i);
      boolean isHarmless =
          guarded instanceof JumpInsnNode other
              ? other.getOpcode() == Opcodes.GOTO && isWaitingLoop(other.label, jump)
              : hasNoEffect(guarded) || concatenates(guarded, start);
      if (!isHarmless) {
        return false;
      }
    }
    return end > start && flow.hasEmptyStackAt(jump.label);
  }

  /**
   * Whether an instruction works on a builder that is made after the one at {@code start}, as
   * compilers before Java 9 concatenate.
   */
  private boolean concatenates(AbstractInsnNode instruction, int start) {
    if (!(instruction instanceof MethodInsnNode call)) {
      return instruction.getOpcode() == Opcodes.NEW
          && ((TypeInsnNode) instruction).desc.equals(BUILDER);
    }
    if (!call.owner.equals(BUILDER) || !call.name.matches("<init>|append")) {
      return false;
    }
    InsnList code = flow.method.instructions;
    for (AbstractInsnNode builder : flow.sources(call, 0)) {
      boolean isBetween =
          !flow.parameters.contains(builder)
              && code.indexOf(builder) > start
              && code.indexOf(builder) < code.indexOf(call);
      if (!isBetween || !concatenates(builder, start)) {
        return false;
      }
    }
    return true;
  }

  private boolean isWaitingLoop(LabelNode head, JumpInsnNode exit) {
    AbstractInsnNode at = head;
    while (at != null && !at.equals(exit) && hasNoEffect(at)) {
      at = at.getNext();
    }
    return exit.equals(at);
  }

  private boolean hasNoEffect(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    if (instruction instanceof MethodInsnNode call) {
      return reports(flow, call)
          || describes(call)
          || JdkCalls.effectOf(call.owner, call.name, call.desc) == Effect.SAMPLE
          || (JvmNames.startsWithAny(call.owner, CONVERTERS)
              && !call.owner.startsWith("java/lang/StringB"));
    }
    if (opcode == Opcodes.AASTORE) {
      return flow.sources(instruction, 0).stream()
          .allMatch(a -> a.getOpcode() == Opcodes.ANEWARRAY);
    }
    return opcode <= Opcodes.SALOAD
        || (opcode >= Opcodes.POP && opcode <= Opcodes.SWAP)
        || (computes(instruction) && opcode != Opcodes.IINC)
        || opcode == Opcodes.GETSTATIC
        || opcode == Opcodes.GETFIELD
        || opcode == Opcodes.ANEWARRAY
        || opcode == Opcodes.CHECKCAST;
  }
}
