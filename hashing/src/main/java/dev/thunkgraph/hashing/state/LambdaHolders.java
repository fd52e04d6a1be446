package dev.thunkgraph.hashing.state;

import dev.thunkgraph.hashing.bytecode.Bytecode;
import dev.thunkgraph.hashing.bytecode.DataFlow;
import dev.thunkgraph.hashing.bytecode.LambdaSite;
import dev.thunkgraph.hashing.bytecode.NoBytecodeException;
import dev.thunkgraph.hashing.bytecode.Numbering;
import dev.thunkgraph.hashing.classpath.ClassFile;
import java.lang.invoke.SerializedLambda;
import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Finds where a class puts the operator that it makes of a lambda. */
public final class LambdaHolders {
  private LambdaHolders() {}

  /**
   * The names of the fields that are given it, and of the methods that return it; none if the class
   * has no bytecode.
   */
  public static Set<String> namesIn(Class<?> maker, SerializedLambda lambda) {
    Set<String> names = new HashSet<>();
    try {
      Bytecode code = ClassFile.of(maker).code;
      for (MethodNode method : code.node.methods) {
        for (AbstractInsnNode instruction : method.instructions) {
          if (makes(instruction, lambda)) {
            follow(code.flow(method), instruction, names);
          }
        }
      }
    } catch (NoBytecodeException generated) {
      return Set.of();
    }
    return names;
  }

  private static boolean makes(AbstractInsnNode instruction, SerializedLambda lambda) {
    LambdaSite site = LambdaSite.of(instruction);
    return site != null
        && site.body().getOwner().equals(lambda.getImplClass())
        && site.body().getName().equals(lambda.getImplMethodName())
        && site.type().getDescriptor().equals(lambda.getInstantiatedMethodType());
  }

  /** It goes through the factory of the operator, and the methods that set its options. */
  private static void follow(DataFlow flow, AbstractInsnNode lambda, Set<String> names) {
    Numbering<AbstractInsnNode> values = new Numbering<>();
    values.add(lambda);
    for (int i = 0; i < values.items().size(); i++) {
      for (DataFlow.Operand use : flow.uses(values.items().get(i))) {
        if (use.instruction instanceof MethodInsnNode call
            && (i == 0 || use.asReceiver() != null)) {
          values.add(call);
        } else if (use.instruction instanceof FieldInsnNode field) {
          names.add(field.name);
        } else if (use.instruction.getOpcode() == Opcodes.ARETURN) {
          names.add(flow.method.name);
        }
      }
    }
  }
}
