package dev.thunkgraph.hashing.effects;

import dev.thunkgraph.hashing.bytecode.DataFlow;
import dev.thunkgraph.hashing.bytecode.Numbering;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Finds the code that can put debug data into a result: the line numbers of a stack trace, or the
 * names of variables in the message of an exception.
 */
public final class StackTraces {
  private static final Set<String> CATCHES_NULL_POINTER =
      Set.of(
          "java/lang/Throwable",
          "java/lang/Exception",
          "java/lang/RuntimeException",
          "java/lang/NullPointerException",
          "java/util/concurrent/ExecutionException",
          "java/util/concurrent/CompletionException");

  private StackTraces() {}

  /** By its name, which also finds such methods as Guava's {@code getStackTraceAsString}. */
  static boolean isRead(String owner, String name, String descriptor) {
    if (owner.equals("java/lang/StackWalker")) {
      return name.equals("walk") || name.equals("forEach");
    }
    return name.contains("StackTrace")
        && !name.equals("getAllStackTraces")
        && (name.startsWith("get")
            || name.startsWith("lazy")
            || (name.startsWith("print") && descriptor.contains("Ljava/io/Print")));
  }

  /** Whether a call prints a trace on the console, or into a string that is only logged. */
  static boolean isOnlyPrinted(DataFlow flow, MethodInsnNode call) {
    if (!call.name.equals("printStackTrace")) {
      return false;
    }
    Numbering<AbstractInsnNode> streams = new Numbering<>();
    streams.addAll(flow.sources(call, 1));
    for (int i = 0; i < streams.items().size(); i++) {
      AbstractInsnNode stream = streams.items().get(i);
      if (stream instanceof FieldInsnNode field && field.owner.equals("java/lang/System")) {
        continue;
      }
      if (!(stream instanceof TypeInsnNode made && made.desc.startsWith("java/io/"))) {
        return false;
      }
      for (DataFlow.Operand use : flow.uses(stream)) {
        if (!(use.instruction instanceof MethodInsnNode user)) {
          if (!(use.instruction instanceof JumpInsnNode)) {
            return false;
          }
        } else if (user.name.equals("<init>")) {
          streams.addAll(flow.sources(user, 0));
          streams.addAll(flow.sources(user, 1));
        } else if (!user.name.matches("printStackTrace|flush|close")
            && !LogOnlyValues.reports(flow, user)
            && !(user.name.equals("toString") && LogOnlyValues.isOnlyReported(flow, user))) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * Whether a method hands on an exception that it makes or catches, so that reflection may read
   * it.
   */
  public static boolean handsOnException(CallGraph.Body body) {
    List<AbstractInsnNode> exceptions = new ArrayList<>();
    for (TryCatchBlockNode block : body.method.tryCatchBlocks) {
      exceptions.add(block.handler);
    }
    for (AbstractInsnNode instruction : body.method.instructions) {
      if (instruction.getOpcode() == Opcodes.NEW
          && isException(((TypeInsnNode) instruction).desc)) {
        exceptions.add(instruction);
      }
    }
    for (AbstractInsnNode exception : exceptions) {
      for (DataFlow.Operand use : body.flow().uses(exception)) {
        if (handsOn(body.flow(), use)) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean handsOn(DataFlow flow, DataFlow.Operand use) {
    if (use.instruction instanceof MethodInsnNode call) {
      return use.asReceiver() == null
          && !LogOnlyValues.reports(flow, call)
          && !isRead(call.owner, call.name, call.desc)
          && !call.owner.startsWith("java/lang/String")
          && !isException(call.owner)
          && !isException(Type.getReturnType(call.desc).getInternalName());
    }
    if (use.instruction.getOpcode() == Opcodes.AASTORE) {
      return !flow.sources(use.instruction, 0).stream()
          .allMatch(
              array ->
                  array.getOpcode() == Opcodes.ANEWARRAY
                      && LogOnlyValues.isOnlyReported(flow, array));
    }
    return use.instruction.getOpcode() == Opcodes.PUTFIELD && use.index == 1;
  }

  private static boolean isException(String className) {
    return className.endsWith("Exception")
        || (className.startsWith("java/")
            && (className.endsWith("Error") || className.endsWith("/Throwable")));
  }

  /**
   * Whether a method can catch a {@code NullPointerException} and keep its message, in which the
   * JVM names local variables.
   */
  public static boolean keepsNullPointerMessage(CallGraph.Body body) {
    for (TryCatchBlockNode block : body.method.tryCatchBlocks) {
      if (block.type != null
          && CATCHES_NULL_POINTER.contains(block.type)
          && !LogOnlyValues.isOnlyReported(body.flow(), block.handler)) {
        for (DataFlow.Operand use : body.flow().uses(block.handler)) {
          if (use.instruction.getOpcode() != Opcodes.ATHROW
              && !(use.instruction instanceof MethodInsnNode call
                  && call.name.matches("addSuppressed|<init>")
                  && isException(call.owner))) {
            return true;
          }
        }
      }
    }
    return false;
  }
}
