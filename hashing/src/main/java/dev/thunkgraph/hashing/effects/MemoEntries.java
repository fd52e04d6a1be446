package dev.thunkgraph.hashing.effects;

import dev.thunkgraph.hashing.bytecode.Bytecode;
import dev.thunkgraph.hashing.bytecode.DataFlow;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.bytecode.Numbering;
import dev.thunkgraph.hashing.classpath.ClassFile;
import dev.thunkgraph.hashing.classpath.ClassOrigin;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Checks that an entry of a memo table follows from its key. If it does not, a result depends on
 * which calls came before.
 */
final class MemoEntries {
  private MemoEntries() {}

  /**
   * Whether each parameter that goes into a stored value is in its key, and as a whole.
   *
   * @param store its operands are the table or a row of that, the key and the value
   * @param hasState whether the instances of the method's class can differ
   */
  static boolean followsFromKey(DataFlow flow, AbstractInsnNode store, boolean hasState) {
    Numbering<AbstractInsnNode> inKey = new Numbering<>();
    inKey.addAll(flow.sources(store, 0));
    inKey.addAll(flow.sources(store, 1));
    for (int i = 0; i < inKey.items().size(); i++) {
      AbstractInsnNode value = inKey.items().get(i);
      inKey.addAll(inputsOf(flow, value, takesPartOfReceiver(value) ? 1 : 0));
    }
    boolean isSharedByInstances =
        hasState
            && flow.ancestors(store, 0).stream()
                .anyMatch(it -> it.getOpcode() == Opcodes.GETSTATIC);
    if ((flow.method.access & Opcodes.ACC_STATIC) == 0 && !isSharedByInstances) {
      inKey.add(flow.parameters.get(0));
    }
    Numbering<AbstractInsnNode> inValue = new Numbering<>();
    inValue.addAll(flow.sources(store, 2));
    for (int i = 0; i < inValue.items().size(); i++) {
      AbstractInsnNode value = inValue.items().get(i);
      if (!inKey.contains(value)) {
        if (flow.parameters.contains(value)) {
          return false;
        }
        inValue.addAll(inputsOf(flow, value, 0));
      }
    }
    return true;
  }

  /**
   * As in {@code page.name()}. The JDK's other objects are boxes, builders and rows of the table.
   */
  private static boolean takesPartOfReceiver(AbstractInsnNode value) {
    return value.getOpcode() == Opcodes.GETFIELD
        || (value instanceof MethodInsnNode call
            && call.getOpcode() != Opcodes.INVOKESTATIC
            && !call.name.equals("toString")
            && !(call.owner.startsWith("java/")
                && (call.name.endsWith("Value")
                    || call.name.equals("append")
                    || call.owner.endsWith("Map"))));
  }

  /** The operands of a value from one on, and for a new object all that is put into it. */
  static List<AbstractInsnNode> inputsOf(DataFlow flow, AbstractInsnNode value, int first) {
    List<AbstractInsnNode> inputs = operandsOf(flow, value, first);
    int opcode = value.getOpcode();
    if (opcode == Opcodes.NEW || opcode == Opcodes.NEWARRAY || opcode == Opcodes.ANEWARRAY) {
      for (DataFlow.Operand use : flow.uses(value)) {
        if (use.index == 0) {
          inputs.addAll(operandsOf(flow, use.instruction, 1));
        }
      }
    }
    return inputs;
  }

  private static List<AbstractInsnNode> operandsOf(
      DataFlow flow, AbstractInsnNode user, int first) {
    List<AbstractInsnNode> operands = new ArrayList<>();
    for (int i = first; i < flow.operandCount(user); i++) {
      operands.addAll(flow.sources(user, i));
    }
    return operands;
  }

  /**
   * Whether an instruction of {@code from} assigns a field of its first operand, or has that done.
   */
  static boolean changesReceiver(Class<?> from, AbstractInsnNode instruction) {
    if (!(instruction instanceof MethodInsnNode call)) {
      return instruction.getOpcode() == Opcodes.PUTFIELD;
    }
    boolean mayBeOwn =
        call.getOpcode() != Opcodes.INVOKESTATIC
            && JvmNames.organisationOf(call.owner)
                .equals(JvmNames.organisationOf(JvmNames.internal(from)));
    Class<?> owner = mayBeOwn ? ClassFile.load(from, call.owner) : null;
    if (owner == null || ClassOrigin.isBuiltIn(owner)) {
      return false;
    }
    Bytecode code = ClassFile.of(owner).code;
    MethodNode method = code.method(call.name + call.desc);
    for (AbstractInsnNode inside : method == null ? new InsnList() : method.instructions) {
      if (inside instanceof FieldInsnNode store
          && store.getOpcode() == Opcodes.PUTFIELD
          && store.owner.equals(call.owner)
          && !LazyFields.isLazy(code, store.name)) {
        return true;
      }
    }
    return false;
  }
}
