package dev.thunkgraph.hashing.bytecode;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodNode;

/** A parsed class file, without debug data. Its class need not be loaded. Threads may share it. */
public final class Bytecode {
  public final ClassNode node = new ClassNode(Opcodes.ASM9);
  private final Map<String, MethodNode> methods = new HashMap<>();
  private final Map<MethodNode, DataFlow> flows = new ConcurrentHashMap<>();

  public Bytecode(String name, byte[] bytes) {
    try {
      new ClassReader(bytes).accept(node, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new NoBytecodeException(name + " (" + e + ")");
    }
    for (MethodNode method : node.methods) {
      methods.put(method.name + method.desc, method);
      if (method.instructions.size() > 0) {
        // Builds the list's index now, before threads share it.
        method.instructions.get(0);
      }
    }
  }

  /** The method with this name and descriptor, joined. */
  public @Nullable MethodNode method(String signature) {
    return methods.get(signature);
  }

  public @Nullable FieldNode field(String name) {
    for (FieldNode field : node.fields) {
      if (field.name.equals(name)) {
        return field;
      }
    }
    return null;
  }

  /** Its superclass, if it has one, and then its interfaces. */
  public List<String> parents() {
    List<String> parents = new ArrayList<>(node.interfaces);
    if (node.superName != null) {
      parents.add(0, node.superName);
    }
    return parents;
  }

  public DataFlow flow(MethodNode method) {
    DataFlow flow = flows.get(method);
    if (flow == null) {
      DataFlow fresh = new DataFlow(node.name, method);
      flow = Objects.requireNonNullElse(flows.putIfAbsent(method, fresh), fresh);
    }
    return flow;
  }

  /** The names of the local variables of each method, by its name and descriptor. */
  public static Map<String, List<String>> variableNames(byte[] classFile) {
    ClassNode type = new ClassNode(Opcodes.ASM9);
    new ClassReader(classFile).accept(type, ClassReader.SKIP_FRAMES);
    Map<String, List<String>> byMethod = new HashMap<>();
    for (MethodNode method : type.methods) {
      List<String> names = new ArrayList<>();
      for (LocalVariableNode variable : orEmpty(method.localVariables)) {
        names.add(variable.name);
      }
      byMethod.put(method.name + method.desc, names);
    }
    return byMethod;
  }

  /** ASM gives null for an empty list. */
  public static <T> List<T> orEmpty(@Nullable List<T> list) {
    return list == null ? List.of() : list;
  }
}
