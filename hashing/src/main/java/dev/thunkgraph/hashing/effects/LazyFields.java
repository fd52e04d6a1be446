package dev.thunkgraph.hashing.effects;

import dev.thunkgraph.hashing.bytecode.Bytecode;
import dev.thunkgraph.hashing.bytecode.DataFlow;
import dev.thunkgraph.hashing.bytecode.NoBytecodeException;
import dev.thunkgraph.hashing.bytecode.Numbering;
import dev.thunkgraph.hashing.classpath.ClassFile;
import dev.thunkgraph.hashing.code.FingerprintException;
import java.lang.reflect.Field;
import java.util.Collections;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Recognises fields that are filled on first use. */
public final class LazyFields {
  private LazyFields() {}

  /** False too if the field's class cannot be read. */
  public static boolean isLazy(Field field) {
    try {
      return isLazy(ClassFile.of(field.getDeclaringClass()).code, field.getName());
    } catch (NoBytecodeException | FingerprintException unreadable) {
      return false;
    }
  }

  /** Whether a field is lazy, and no constructor gives it a value. */
  public static boolean isOnlyLazy(Field field) {
    if (!isLazy(field)) {
      return false;
    }
    Bytecode owner = ClassFile.of(field.getDeclaringClass()).code;
    for (MethodNode method : owner.node.methods) {
      if (method.name.equals("<init>")
          && FieldUses.of(owner, method, owner.node.name, field.getName())
              .contains(FieldUse.ASSIGN)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Whether each method of its class that assigns the field, constructors aside, first tests that
   * it is unset, and gives it a value that comes from no parameter.
   */
  public static boolean isLazy(Bytecode owner, String field) {
    boolean isAssigned = false;
    for (MethodNode method : owner.node.methods) {
      if (!method.name.startsWith("<")
          && FieldUses.of(owner, method, owner.node.name, field).contains(FieldUse.ASSIGN)) {
        if (!initialises(owner.flow(method), field)) {
          return false;
        }
        isAssigned = true;
      }
    }
    return isAssigned;
  }

  private static boolean initialises(DataFlow flow, String field) {
    Numbering<AbstractInsnNode> inputs = new Numbering<>();
    boolean isTested = false;
    for (AbstractInsnNode instruction : flow.method.instructions) {
      if (isTested && choosesPath(instruction)) {
        inputs.add(instruction);
      }
      if (instruction instanceof FieldInsnNode access && access.name.equals(field)) {
        int opcode = access.getOpcode();
        if (opcode == Opcodes.PUTFIELD || opcode == Opcodes.PUTSTATIC) {
          inputs.addAll(flow.sources(access, flow.operandCount(access) - 1));
          // An object may fill its own field from its other fields, but not one that all share.
          boolean mayUseThis =
              opcode == Opcodes.PUTFIELD && (flow.method.access & Opcodes.ACC_STATIC) == 0;
          if (!isTested || comesFromParameter(flow, inputs, mayUseThis ? 1 : 0)) {
            return false;
          }
        }
        for (DataFlow.Operand use : flow.uses(access)) {
          isTested |= use.instruction instanceof JumpInsnNode;
        }
      }
    }
    return true;
  }

  private static boolean choosesPath(AbstractInsnNode instruction) {
    return instruction instanceof JumpInsnNode
        || instruction.getOpcode() == Opcodes.TABLESWITCH
        || instruction.getOpcode() == Opcodes.LOOKUPSWITCH;
  }

  private static boolean comesFromParameter(
      DataFlow flow, Numbering<AbstractInsnNode> inputs, int first) {
    for (int i = 0; i < inputs.items().size(); i++) {
      inputs.addAll(MemoEntries.inputsOf(flow, inputs.items().get(i), 0));
    }
    return !Collections.disjoint(
        inputs.items(), flow.parameters.subList(first, flow.parameters.size()));
  }
}
