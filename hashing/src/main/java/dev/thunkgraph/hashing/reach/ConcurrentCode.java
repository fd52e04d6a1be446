package dev.thunkgraph.hashing.reach;

import dev.thunkgraph.hashing.bytecode.Numbering;
import dev.thunkgraph.hashing.classpath.CodeElement;
import java.lang.reflect.Modifier;
import java.util.List;

/** Decides whether the methods that change a field can run while an operator does. */
final class ConcurrentCode {
  private ConcurrentCode() {}

  /** Whether a function, or the body of a task or a thread, can call a method. */
  static boolean canRunInTask(CodeElement writer, CodeElement field) {
    return search(List.of(writer), field, false);
  }

  /**
   * As above, or a framework can call one, or a {@code main} that has a way to go on while an
   * operator runs.
   */
  static boolean canRunOnAnyThread(List<CodeElement> writers, CodeElement field) {
    return search(writers, field, true);
  }

  private static boolean search(
      List<CodeElement> writers, CodeElement field, boolean withEntryPoints) {
    Numbering<CodeElement> methods = new Numbering<>();
    methods.addAll(writers);
    for (int i = 0; i < methods.items().size(); i++) {
      CodeElement method = methods.items().get(i);
      if (FieldRoles.initialises(method, field) || method.name.equals("<clinit>")) {
        continue;
      }
      List<CodeElement> callers = ProgramSearch.callersOf(method);
      // A method that the program never calls is there for a framework to call.
      boolean isEntryPoint = withEntryPoints && callers.isEmpty() && !method.name.equals("<init>");
      if (ProgramSearch.isInFunction(method)
          || mayBeTask(method)
          || (isEntryPoint
              && (!method.name.equals("main") || ProgramSearch.startsTasks(method.type)))) {
        return true;
      }
      methods.addAll(callers);
    }
    return false;
  }

  /** Whether a method has the form of the body of a {@code Runnable} or a {@code Callable}. */
  private static boolean mayBeTask(CodeElement method) {
    String signature = method.name + method.descriptor;
    return signature.matches("lambda\\$.*\\(\\)V")
        || (signature.matches("run\\(\\)V|call\\(\\).*")
            && !Modifier.isStatic(ProgramSearch.codeOf(method).access));
  }
}
