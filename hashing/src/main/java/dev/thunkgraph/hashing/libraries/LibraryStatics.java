package dev.thunkgraph.hashing.libraries;

import dev.thunkgraph.hashing.bytecode.Bytecode;
import dev.thunkgraph.hashing.bytecode.DataFlow;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.effects.CallGraph;
import dev.thunkgraph.hashing.effects.FieldUse;
import dev.thunkgraph.hashing.effects.FieldUses;
import dev.thunkgraph.hashing.effects.JdkObjects;
import dev.thunkgraph.hashing.effects.KnownLibraries;
import dev.thunkgraph.hashing.effects.LazyFields;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Finds, among the static fields that some library code reads, those that other code can change.
 */
final class LibraryStatics {
  private static final int DEEPEST = 3;

  private final CallGraph graph;
  private final Map<String, Boolean> stateful = new HashMap<>();
  private boolean trustsMemos = true;

  LibraryStatics(CallGraph graph) {
    this.graph = graph;
  }

  /** As {@code owner.name}. */
  List<String> settable() {
    Set<String> found = new LinkedHashSet<>(find(graph.statics));
    // The entries of a library's memo table may have been worked out under other settings.
    Set<String> configurable = new HashSet<>();
    for (String name : found) {
      configurable.add(JvmNames.organisationOf(name));
    }
    trustsMemos = false;
    found.addAll(
        find(
            graph.statics.stream()
                .filter(name -> configurable.contains(JvmNames.organisationOf(name)))
                .toList()));
    return List.copyOf(found);
  }

  private List<String> find(Collection<String> statics) {
    List<String> found = new ArrayList<>();
    for (String name : statics) {
      String owner = name.substring(0, name.lastIndexOf('.'));
      Bytecode type = Objects.requireNonNull(graph.scope.find(owner));
      FieldNode field = Objects.requireNonNull(type.field(name.substring(owner.length() + 1)));
      if (KnownLibraries.mayBeSetting(owner, field.name, has(field, Opcodes.ACC_FINAL))
          && canChange(type, field, 0)) {
        found.add(name);
      }
    }
    return found;
  }

  private static boolean has(FieldNode field, int flag) {
    return (field.access & flag) != 0;
  }

  private boolean canChange(Bytecode owner, FieldNode field, int depth) {
    if (has(field, Opcodes.ACC_SYNTHETIC)) {
      return false;
    }
    Set<FieldUse> uses = EnumSet.noneOf(FieldUse.class);
    List<String> held = new ArrayList<>();
    boolean isMemo = trustsMemos || depth > 0;
    boolean isSetByOthers = false;
    for (Bytecode member : nestOf(owner)) {
      for (MethodNode method : member.node.methods) {
        Set<FieldUse> here = FieldUses.of(member, method, owner.node.name, field.name);
        if (method.name.equals(has(field, Opcodes.ACC_STATIC) ? "<clinit>" : "<init>")) {
          held.addAll(
              here.contains(FieldUse.ASSIGN)
                  ? classesMadeFor(member.flow(method), field)
                  : List.of());
        } else {
          uses.addAll(here);
          isSetByOthers |= here.contains(FieldUse.WRITE) && !graph.reaches(method);
          isMemo &= !here.contains(FieldUse.WRITE) || FieldUses.fillsMemo(here);
        }
      }
    }
    boolean isOpen = !has(field, Opcodes.ACC_PRIVATE);
    if (!has(field, Opcodes.ACC_FINAL)
        && (isOpen || (uses.contains(FieldUse.ASSIGN) && !LazyFields.isLazy(owner, field.name)))) {
      return true;
    }
    if (field.desc.startsWith("[")) {
      return has(field, Opcodes.ACC_PUBLIC) || (uses.contains(FieldUse.WRITE) && !isMemo);
    }
    if (field.desc.endsWith("ThreadLocal;")) {
      return isSetByOthers && depth == 0;
    }
    if (field.desc.startsWith("Ljava/") && JdkObjects.isContainerType(field.desc)) {
      return isOpen
          || uses.contains(FieldUse.RETURN)
          || uses.contains(FieldUse.LEAK)
          || (uses.contains(FieldUse.WRITE) && !isMemo);
    }
    for (String declared : JvmNames.classesIn(field.desc)) {
      held.add(declared);
      held.addAll(graph.scope.find(declared) == null ? List.of() : graph.instancesOf(declared));
    }
    return depth < DEEPEST && held.stream().anyMatch(type -> hasState(type, depth + 1));
  }

  private boolean hasState(String className, int depth) {
    String key = className + " " + depth;
    Boolean known = stateful.get(key);
    if (known == null) {
      known = findState(className, depth);
      stateful.put(key, known);
    }
    return known;
  }

  private boolean findState(String className, int depth) {
    for (String name : graph.supertypesOf(className)) {
      Bytecode type = graph.scope.find(name);
      for (FieldNode field : type == null ? List.<FieldNode>of() : type.node.fields) {
        if (!has(field, Opcodes.ACC_STATIC) && type != null && canChange(type, field, depth)) {
          return true;
        }
      }
    }
    return false;
  }

  private static List<String> classesMadeFor(DataFlow flow, FieldNode field) {
    List<String> made = new ArrayList<>();
    for (AbstractInsnNode instruction : flow.method.instructions) {
      if (instruction instanceof FieldInsnNode store && store.name.equals(field.name)) {
        for (AbstractInsnNode value :
            flow.sources(store, Math.max(0, flow.operandCount(store) - 1))) {
          if (value.getOpcode() == Opcodes.NEW) {
            made.add(((TypeInsnNode) value).desc);
          }
        }
      }
    }
    return made;
  }

  private List<Bytecode> nestOf(Bytecode type) {
    Bytecode host =
        type.node.nestHostClass == null ? null : graph.scope.find(type.node.nestHostClass);
    host = host != null ? host : type;
    List<Bytecode> nest = new ArrayList<>(List.of(host));
    for (String name : Bytecode.orEmpty(host.node.nestMembers)) {
      Bytecode member = graph.scope.find(name);
      if (member != null) {
        nest.add(member);
      }
    }
    return nest;
  }
}
