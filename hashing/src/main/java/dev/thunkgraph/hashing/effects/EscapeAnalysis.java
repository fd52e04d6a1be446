package dev.thunkgraph.hashing.effects;

import dev.thunkgraph.hashing.bytecode.DataFlow;
import dev.thunkgraph.hashing.bytecode.LambdaSite;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Finds the program's types whose instances escape to other code: a method passes or stores one
 * where the declared type is not the program's, such as a library's parameter or a collection. Only
 * such objects can be called back or reflected on.
 */
public final class EscapeAnalysis {
  private final CallGraph graph;
  private final CallGraph.Body body;
  private final DataFlow flow;
  private final Set<String> escaped;

  private EscapeAnalysis(CallGraph graph, CallGraph.Body body, Set<String> escaped) {
    this.graph = graph;
    this.body = body;
    this.flow = body.flow();
    this.escaped = escaped;
  }

  static void find(CallGraph graph, CallGraph.Body body, Set<String> escaped) {
    if (body.method.instructions.size() > 0) {
      new EscapeAnalysis(graph, body, escaped).search();
    }
  }

  private void search() {
    List<Type> parameters = body.parameterTypes();
    for (int i = 0; i < parameters.size(); i++) {
      follow(flow.parameters.get(i), parameters.get(i));
    }
    for (AbstractInsnNode instruction : body.method.instructions) {
      if (instruction instanceof MethodInsnNode call) {
        follow(call, Type.getReturnType(call.desc));
      } else if (instruction instanceof FieldInsnNode field) {
        follow(field, Type.getType(field.desc));
      } else if (instruction.getOpcode() == Opcodes.NEW) {
        follow(instruction, Type.getObjectType(((TypeInsnNode) instruction).desc));
      } else if (instruction instanceof InvokeDynamicInsnNode call) {
        for (Object argument : call.bsmArgs) {
          if (argument instanceof Handle handle && handle.getTag() > Opcodes.H_PUTSTATIC) {
            addResultOf(graph, handle.getOwner(), handle.getName(), handle.getDesc());
          }
        }
      }
    }
  }

  /** What a lambda's method returns goes to whoever calls the lambda. */
  public static void addResultOf(CallGraph graph, String owner, String name, String descriptor) {
    Type result =
        name.equals("<init>") ? Type.getObjectType(owner) : Type.getReturnType(descriptor);
    if (isInside(graph, result)) {
      graph.escaped.add(result.getInternalName());
    }
  }

  private static boolean isInside(CallGraph graph, Type type) {
    return type.getSort() == Type.OBJECT && graph.scope.find(type.getInternalName()) != null;
  }

  private void follow(AbstractInsnNode value, Type type) {
    if (isInside(graph, type)) {
      for (DataFlow.Operand use : flow.uses(value)) {
        if (letsOut(use)) {
          escaped.add(type.getInternalName());
        }
      }
    }
  }

  private boolean letsOut(DataFlow.Operand use) {
    AbstractInsnNode user = use.instruction;
    int opcode = user.getOpcode();
    if (user instanceof MethodInsnNode call) {
      if (use.asReceiver() != null) {
        return !call.name.equals("<init>") && !graph.declares(call.owner, call.name + call.desc);
      }
      if (call.name.equals("requireNonNull") && flow.uses(call).isEmpty()) {
        return false;
      }
      Type parameter =
          CallGraph.operandTypes(call.owner, call.desc, flow.operandCount(call)).get(use.index);
      return !Loggers.isLogger(call.owner)
          && (!isInside(graph, parameter) || graph.scope.find(call.owner) == null);
    }
    if (user instanceof InvokeDynamicInsnNode call) {
      LambdaSite site = LambdaSite.of(call);
      return !(site != null
          && graph.declares(site.body().getOwner(), site.body().getName() + site.body().getDesc())
          && isInside(graph, Type.getArgumentTypes(call.desc)[use.index]));
    }
    if (user instanceof FieldInsnNode field) {
      boolean isStored = opcode == Opcodes.PUTSTATIC || use.index == 1;
      return isStored && !isInside(graph, Type.getType(field.desc));
    }
    return opcode == Opcodes.AASTORE
        || opcode == Opcodes.ATHROW
        || (opcode == Opcodes.ARETURN && !isInside(graph, Type.getReturnType(body.method.desc)));
  }
}
