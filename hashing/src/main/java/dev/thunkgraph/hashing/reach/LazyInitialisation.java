package dev.thunkgraph.hashing.reach;

import dev.thunkgraph.hashing.NotInput;
import dev.thunkgraph.hashing.access.FieldReader;
import dev.thunkgraph.hashing.bytecode.DataFlow;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.bytecode.NoBytecodeException;
import dev.thunkgraph.hashing.bytecode.Numbering;
import dev.thunkgraph.hashing.classpath.ClassFile;
import dev.thunkgraph.hashing.classpath.ClassOrigin;
import dev.thunkgraph.hashing.classpath.CodeElement;
import dev.thunkgraph.hashing.classpath.CodeElement.Kind;
import dev.thunkgraph.hashing.code.FingerprintException;
import dev.thunkgraph.hashing.effects.FieldUse;
import dev.thunkgraph.hashing.effects.FieldUses;
import dev.thunkgraph.hashing.effects.JdkObjects;
import dev.thunkgraph.hashing.effects.KnownLibraries;
import dev.thunkgraph.hashing.effects.LazyFields;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Decides whether a field that was null, and is not any more, was only filled on first use. Then
 * each call sees what it would have made itself, so the change alters no result.
 */
public final class LazyInitialisation {
  /** How far into the object that was made its fields are looked at. */
  private static final int DEEPEST = 4;

  private final ReachableCode reach;

  LazyInitialisation(ReachableCode reach) {
    this.reach = reach;
  }

  /** Whether the lazy code of its own class is all that assigns a field. */
  public static boolean isOnlyWriterOf(Field field) {
    if (!LazyFields.isLazy(field)) {
      return false;
    }
    try {
      for (CodeElement assigner :
          isInternal(field)
              ? List.<CodeElement>of()
              : ProgramSearch.assignersOf(FieldRoles.target(field))) {
        if (assigner.type != field.getDeclaringClass()) {
          return false;
        }
      }
      return true;
    } catch (NoBytecodeException | FingerprintException unreadable) {
      return false;
    }
  }

  /** Whether it is an instance field of the JDK or of a known library. */
  private static boolean isInternal(Field field) {
    Class<?> type = field.getDeclaringClass();
    return ClassOrigin.isBuiltIn(type)
        || (!Modifier.isStatic(field.getModifiers())
            && KnownLibraries.contains(JvmNames.internal(type)));
  }

  /** For a field of which {@link #isOnlyWriterOf} holds, and the object that is in it now. */
  boolean altersNoResult(Field field, Object made) {
    if (!reach.isOwn(field.getDeclaringClass())) {
      // The program is not searched for the users of a library's fields.
      return isInternal(field)
          || (field.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) == 0;
    }
    try {
      return !reach.behaviour.readsOutside()
          && isFilledBeforeEachRead(FieldRoles.target(field))
          && staysAsMade(field, made, 0);
    } catch (NoBytecodeException | FingerprintException unreadable) {
      return false;
    }
  }

  /** Two methods could fill it in two ways, and a reader that calls neither sees if one has. */
  private boolean isFilledBeforeEachRead(CodeElement field) {
    List<CodeElement> fillers = ProgramSearch.assignersOf(field);
    if (fillers.size() != 1 || !reach.contains(fillers.get(0))) {
      return false;
    }
    for (CodeElement reader : reach.readersOf(field)) {
      if (reader.kind == Kind.METHOD
          && !reader.equals(fillers.get(0))
          && canSeeNull(reader, field, fillers.get(0))) {
        return false;
      }
    }
    return true;
  }

  /** Whether a method does more with the field than dereference it, before it calls the filler. */
  private static boolean canSeeNull(CodeElement reader, CodeElement field, CodeElement filler) {
    ClassFile file = ClassFile.of(reader.type);
    MethodNode method = ProgramSearch.codeOf(reader);
    // The code before this index can be jumped over.
    int skippable = 0;
    for (int i = 0; i < method.instructions.size(); i++) {
      AbstractInsnNode instruction = method.instructions.get(i);
      if (instruction instanceof JumpInsnNode jump) {
        skippable = Math.max(skippable, method.instructions.indexOf(jump.label));
      } else if (instruction.getOpcode() == Opcodes.TABLESWITCH
          || instruction.getOpcode() == Opcodes.LOOKUPSWITCH) {
        skippable = method.instructions.size();
      } else if (i >= skippable && ProgramSearch.isCallOf(instruction, filler)) {
        return false;
      }
      if (FieldUses.refersTo(file, instruction, field)) {
        for (DataFlow.Operand use : file.code.flow(method).uses(instruction)) {
          int opcode = use.instruction.getOpcode();
          if (use.asReceiver() == null
              && opcode != Opcodes.GETFIELD
              && opcode != Opcodes.ARRAYLENGTH
              && (opcode < Opcodes.IALOAD || opcode > Opcodes.SALOAD)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  /** An object that a function or a task goes on to change is state, however late it was made. */
  private boolean staysAsMade(Field field, @Nullable Object object, int depth) {
    if (object == null || depth > DEEPEST) {
      return true;
    }
    if (JdkObjects.isMutable(object) && !object.getClass().getName().contains("Unmodifiable")) {
      return !isContentChanged(FieldRoles.target(field));
    }
    for (Class<?> at = object.getClass();
        !at.isHidden() && reach.isOwn(at);
        at = at.getSuperclass()) {
      for (Field inner : at.getDeclaredFields()) {
        if (!Modifier.isStatic(inner.getModifiers())
            && !inner.isAnnotationPresent(NotInput.class)
            && reach.roles.isRead(inner)) {
          FieldReader reader = FieldReader.of(inner, object);
          if (reader == null
              || isAssignedLater(inner)
              || !staysAsMade(inner, reader.read(), depth + 1)) {
            return false;
          }
        }
      }
    }
    return true;
  }

  private boolean isAssignedLater(Field field) {
    CodeElement target = FieldRoles.target(field);
    for (CodeElement assigner : ProgramSearch.assignersOf(target)) {
      if (canRunMeanwhile(assigner, target)) {
        return true;
      }
    }
    return false;
  }

  private boolean canRunMeanwhile(CodeElement method, CodeElement field) {
    return reach.contains(method) || ConcurrentCode.canRunInTask(method, field);
  }

  /** Follows the container in a field through the methods that return it. */
  private boolean isContentChanged(CodeElement field) {
    Numbering<CodeElement> sources = new Numbering<>();
    sources.add(field);
    for (int i = 0; i < sources.items().size(); i++) {
      CodeElement source = sources.items().get(i);
      for (CodeElement user :
          i == 0 ? ProgramSearch.of(field) : ProgramSearch.allCallersOf(source)) {
        Set<FieldUse> uses = i == 0 ? FieldUses.of(user, field) : usesOfResult(user, source);
        boolean isMemo =
            reach.contains(user) && FieldUses.fillsMemo(uses) && !uses.contains(FieldUse.UNKEYED);
        boolean mayChange =
            uses.contains(FieldUse.LEAK)
                || uses.contains(FieldUse.CLEAR)
                || (uses.contains(FieldUse.WRITE) && !isMemo);
        if (mayChange && !FieldRoles.initialises(user, field) && canRunMeanwhile(user, field)) {
          return true;
        }
        if (uses.contains(FieldUse.RETURN)) {
          sources.add(user);
        }
      }
    }
    return false;
  }

  private static Set<FieldUse> usesOfResult(CodeElement caller, CodeElement callee) {
    MethodNode method = ProgramSearch.codeOf(caller);
    List<AbstractInsnNode> calls = new ArrayList<>();
    for (AbstractInsnNode instruction : method.instructions) {
      if (ProgramSearch.isCallOf(instruction, callee)) {
        calls.add(instruction);
      }
    }
    return FieldUses.of(ClassFile.of(caller.type).code.flow(method), calls);
  }
}
