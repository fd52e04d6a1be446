package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.access.LoadedClasses;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.bytecode.NoBytecodeException;
import dev.thunkgraph.hashing.classpath.ClassFile;
import dev.thunkgraph.hashing.classpath.ClassOrigin;
import dev.thunkgraph.hashing.code.FingerprintException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodNode;

/**
 * Finds the static final fields that hold instances of one plain class whose fields never change.
 * It looks in the class and its superclasses. If the class has no {@code equals}, it also looks in
 * the loaded classes of the same organisation, such as {@code com.example}.
 */
final class StaticConstants {
  /**
   * Where a field got its object. Of several that hold one, the first in this order names it: an
   * alias such as {@code DEFAULT} may be of another object after the next edit.
   */
  private enum Origin {
    CONSTRUCTOR,
    UNKNOWN,
    OTHER_FIELD
  }

  private static final ClassValue<List<Field>> DECLARED =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> holder) {
          try {
            return Arrays.stream(holder.getDeclaredFields())
                .filter(
                    field ->
                        Modifier.isStatic(field.getModifiers())
                            && Modifier.isFinal(field.getModifiers()))
                .sorted(Comparator.comparing(Field::getName))
                .toList();
          } catch (LinkageError unusable) {
            return List.of();
          }
        }
      };

  private final Class<?> type;
  private final boolean searchesOthers;
  private final String organisation;

  /** Fields that may hold an instance, and whose classes have yet to be initialised. */
  private final List<Field> pending = new ArrayList<>();

  private IdentityHashMap<Object, Field> found = new IdentityHashMap<>();
  private int classesSeen;

  private StaticConstants(Class<?> type, boolean searchesOthers) {
    this.type = type;
    this.searchesOthers = searchesOthers;
    organisation = JvmNames.organisationOf(JvmNames.internal(type));
    for (Class<?> at = type; !ClassOrigin.isBuiltIn(at); at = at.getSuperclass()) {
      addFieldsOf(at);
    }
  }

  /** Null if no instance of a class with these fields can be a constant. */
  static @Nullable StaticConstants of(Class<?> type, Field[] fields, boolean hasEquals) {
    StaticConstants constants = new StaticConstants(type, !hasEquals);
    return (hasEquals && constants.pending.isEmpty()) || canChange(fields) ? null : constants;
  }

  static boolean canChange(Field[] fields) {
    return Arrays.stream(fields).anyMatch(StaticConstants::canChange);
  }

  /** A field cannot change if it is final, or is private and only constructors assign it. */
  private static boolean canChange(Field field) {
    if (Modifier.isFinal(field.getModifiers())) {
      return false;
    }
    try {
      return !Modifier.isPrivate(field.getModifiers())
          || Arrays.stream(field.getDeclaringClass().getNestMembers())
              .flatMap(member -> ClassFile.of(member).node.methods.stream())
              .anyMatch(method -> !method.name.equals("<init>") && assigns(method, field));
    } catch (NoBytecodeException | FingerprintException unreadable) {
      return true;
    }
  }

  private static boolean assigns(MethodNode method, Field field) {
    return Arrays.stream(method.instructions.toArray())
        .anyMatch(instruction -> assigns(instruction, Opcodes.PUTFIELD, field));
  }

  private static boolean assigns(AbstractInsnNode instruction, int opcode, Field field) {
    return instruction instanceof FieldInsnNode access
        && access.getOpcode() == opcode
        && access.name.equals(field.getName())
        && access.owner.equals(JvmNames.internal(field.getDeclaringClass()));
  }

  /** The field that holds each constant so far. The map never changes. */
  synchronized IdentityHashMap<Object, Field> current() {
    for (Class<?> holder :
        searchesOthers
            ? LoadedClasses.of(type.getClassLoader(), classesSeen)
            : List.<Class<?>>of()) {
      classesSeen++;
      if (!holder.isHidden()
          && JvmNames.organisationOf(JvmNames.internal(holder)).equals(organisation)
          && !ClassOrigin.isBuiltIn(holder)
          && isDefined(holder)) {
        addFieldsOf(holder);
      }
    }
    for (Iterator<Field> fields = pending.iterator(); fields.hasNext(); ) {
      Field field = fields.next();
      boolean isInitialised = LoadedClasses.isInitialised(field.getDeclaringClass());
      if (isInitialised) {
        fields.remove();
      }
      if (isInitialised || ClassFile.isInitialising(field.getDeclaringClass())) {
        Object held = PlainBinding.read(Binding.opened(field, type), null);
        Field earlier = found.get(held);
        if (held != null
            && held.getClass() == type
            && (earlier == null || originOf(field).compareTo(originOf(earlier)) < 0)) {
          found = new IdentityHashMap<>(found);
          found.put(held, field);
        }
      }
    }
    return found;
  }

  /** A loader lists a class a moment before it may be used, so this waits for its definition. */
  private static boolean isDefined(Class<?> holder) {
    try {
      return Class.forName(holder.getName(), false, holder.getClassLoader()) == holder;
    } catch (ClassNotFoundException | LinkageError unusable) {
      return false;
    }
  }

  private static Origin originOf(Field holder) {
    Class<?> owner = holder.getDeclaringClass();
    try {
      MethodNode initialiser = ClassFile.of(owner).method("<clinit>", "()V");
      int previous = Opcodes.NOP;
      for (AbstractInsnNode instruction :
          initialiser == null ? new InsnList() : initialiser.instructions) {
        if (assigns(instruction, Opcodes.PUTSTATIC, holder)) {
          return previous == Opcodes.INVOKESPECIAL
              ? Origin.CONSTRUCTOR
              : previous == Opcodes.GETSTATIC ? Origin.OTHER_FIELD : Origin.UNKNOWN;
        }
        previous = instruction.getOpcode() < 0 ? previous : instruction.getOpcode();
      }
      return Origin.UNKNOWN;
    } catch (NoBytecodeException | FingerprintException unreadable) {
      return Origin.UNKNOWN;
    }
  }

  private void addFieldsOf(Class<?> holder) {
    for (Field field : DECLARED.get(holder)) {
      if (field.getType().isAssignableFrom(type)
          && (holder == type || !ClassOrigin.isBuiltIn(field.getType()))) {
        pending.add(field);
      }
    }
  }
}
