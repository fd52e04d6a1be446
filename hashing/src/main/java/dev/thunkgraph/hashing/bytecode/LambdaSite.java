package dev.thunkgraph.hashing.bytecode;

import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;

/**
 * An instruction that makes a lambda or a method reference.
 *
 * @param factory the JDK's method that links it
 * @param body the method that the lambda calls
 * @param type the erased types that the lambda is declared to take and give
 */
public record LambdaSite(String factory, Handle body, Type type) {
  /** Null for any other instruction. */
  public static @Nullable LambdaSite of(AbstractInsnNode instruction) {
    return instruction instanceof InvokeDynamicInsnNode call
            && call.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory")
            && call.bsmArgs[1] instanceof Handle body
            && call.bsmArgs[2] instanceof Type type
        ? new LambdaSite(call.bsm.getName(), body, type)
        : null;
  }
}
