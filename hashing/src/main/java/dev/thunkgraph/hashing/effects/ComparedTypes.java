package dev.thunkgraph.hashing.effects;

import dev.thunkgraph.hashing.bytecode.DataFlow;
import dev.thunkgraph.hashing.bytecode.LambdaSite;
import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Finds the types whose instances a program compares: with {@code ==} or {@code equals}, or as the
 * keys of a set or map. It can tell two such objects apart even if they have the same content.
 */
public final class ComparedTypes {
  private static final String OBJECT = "java/lang/Object";

  /** Methods of collections that look for their first argument. */
  private static final Set<String> SEARCHES =
      Set.of(
          "contains",
          "containsKey",
          "containsValue",
          "indexOf",
          "lastIndexOf",
          "remove",
          "get",
          "getOrDefault",
          "put",
          "putIfAbsent",
          "computeIfAbsent",
          "compute",
          "merge");

  private final CallGraph graph;
  private final Set<String> types = new HashSet<>();
  private final Set<AbstractInsnNode> followedLoads = new HashSet<>();

  public ComparedTypes(CallGraph graph) {
    this.graph = graph;
    for (CallGraph.Body body : graph.bodies) {
      for (AbstractInsnNode instruction : body.method.instructions) {
        scan(body, instruction);
      }
    }
  }

  /** Whether instances of a class are compared, and have no {@code equals} of their own. */
  public boolean areComparedByReference(String className) {
    for (String type : graph.supertypesOf(className)) {
      if (types.contains(type) && (!type.equals(OBJECT) || className.equals(OBJECT))) {
        return !graph.declares(className, "equals(Ljava/lang/Object;)Z");
      }
    }
    return false;
  }

  private void scan(CallGraph.Body body, AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    LambdaSite reference = LambdaSite.of(instruction);
    if (opcode == Opcodes.IF_ACMPEQ
        || opcode == Opcodes.IF_ACMPNE
        || (instruction instanceof MethodInsnNode call && call.name.equals("equals"))) {
      addOperand(body, instruction, 0);
      addOperand(body, instruction, 1);
    } else if (instruction instanceof MethodInsnNode call && searches(call.owner, call.name)) {
      addOperand(body, call, 1);
    } else if (reference != null
        && searches(reference.body().getOwner(), reference.body().getName())) {
      for (Type parameter : reference.type().getArgumentTypes()) {
        add(parameter);
      }
    }
  }

  private static boolean searches(String owner, String method) {
    return owner.startsWith("java/util/")
        && (SEARCHES.contains(method) || (method.equals("add") && owner.endsWith("Set")));
  }

  private void addOperand(CallGraph.Body body, AbstractInsnNode user, int index) {
    DataFlow flow = body.flow();
    for (AbstractInsnNode value : flow.sources(user, index)) {
      int parameter = flow.parameters.indexOf(value);
      if (parameter >= 0) {
        add(body.parameterTypes().get(parameter));
      } else if (value.getNext() instanceof TypeInsnNode cast
          && cast.getOpcode() == Opcodes.CHECKCAST) {
        add(Type.getObjectType(cast.desc));
      } else if (value instanceof FieldInsnNode field) {
        // Only a field's type can say Object, as that of a sentinel does. Elsewhere it is erasure.
        types.add(elementOf(Type.getType(field.desc)).getInternalName());
      } else if (value instanceof MethodInsnNode call) {
        add(Type.getReturnType(call.desc));
      } else if (value.getOpcode() == Opcodes.AALOAD && followedLoads.add(value)) {
        addOperand(body, value, 0);
      }
    }
  }

  private void add(Type type) {
    String name = elementOf(type).getInternalName();
    if (!name.equals(OBJECT)) {
      types.add(name);
    }
  }

  private static Type elementOf(Type type) {
    return type.getSort() == Type.ARRAY ? type.getElementType() : type;
  }
}
