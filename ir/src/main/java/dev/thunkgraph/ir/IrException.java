package dev.thunkgraph.ir;

import dev.thunkgraph.commands.CommandException;
import dev.thunkgraph.ir.text.MalformedException;
import dev.thunkgraph.strategies.ComputationException;
import java.nio.file.Path;
import java.util.List;

/**
 * An input file or a request is invalid. The message names the file, and the line if it is a text
 * file.
 */
public final class IrException extends RuntimeException {
  IrException(String message) {
    super(message);
  }

  IrException(Path file, MalformedException cause) {
    super(file + (cause.line() > 0 ? ":" + cause.line() : "") + ": " + cause.problem());
  }

  /**
   * The exception for a thunk that has failed on a file: an {@code IrException} if the file is at
   * fault, and otherwise the failure itself.
   */
  static RuntimeException forFile(Path file, ComputationException failure) {
    if (failure.getCause() instanceof MalformedException malformed) {
      return new IrException(file, malformed);
    }
    if (!(failure.getCause() instanceof CommandException command)) {
      return failure;
    }
    // The first two lines are the exit code and the script.
    List<String> lines = String.valueOf(command.getMessage()).lines().toList();
    List<String> said = lines.size() > 2 ? lines.subList(2, lines.size()) : lines;
    return new IrException(file + ": LLVM refuses it: " + String.join("\n", said));
  }
}
