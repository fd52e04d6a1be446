package dev.thunkgraph.cli.shared;

import dev.thunkgraph.cluster.ClusterException;
import dev.thunkgraph.commands.compdb.ImportException;
import dev.thunkgraph.commands.graphfile.GraphFileException;
import dev.thunkgraph.commands.ninja.manifest.ManifestException;
import dev.thunkgraph.ir.IrException;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.StoreException;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.Objects;

/** The one place where an exception becomes a message and an exit code. */
public final class ErrorReporter {
  private ErrorReporter() {}

  /** Prints {@code error}, with a stack trace only if it is a fault of the program. */
  public static int report(Throwable error, PrintStream err) {
    if (error instanceof UncheckedIOException unchecked) {
      return report(Objects.requireNonNull(unchecked.getCause()), err);
    }
    if (isBadInput(error)) {
      err.println("thunk: " + describe(error));
      return ExitCode.USAGE;
    }
    if (error instanceof IOException
        || error instanceof MissingContentException
        || error instanceof OutOfMemoryError) {
      err.println("thunk: " + describe(error));
    } else {
      err.print("thunk: internal error: ");
      error.printStackTrace(err);
    }
    return ExitCode.FAILED;
  }

  private static boolean isBadInput(Throwable error) {
    return error instanceof UsageException
        || error instanceof IrException
        || error instanceof GraphFileException
        || error instanceof ImportException
        || error instanceof ManifestException
        || error instanceof ProgramException
        || error instanceof ClusterException
        || error instanceof StoreException
        || error instanceof InvalidPathException
        || (error instanceof FileSystemException file && !unstatedReason(file).isEmpty());
  }

  public static String describe(Throwable error) {
    if (error instanceof InvalidPathException path && path.getReason().contains("unmappable")) {
      return "the name '" + path.getInput() + "' needs a UTF-8 locale: set LC_ALL=C.UTF-8";
    }
    if (error instanceof OutOfMemoryError) {
      return "out of memory ("
          + error.getMessage()
          + "): allow more, as with THUNK_JAVA_OPTS=-Xmx16g";
    }
    String message = Objects.requireNonNullElse(error.getMessage(), error.toString());
    return error instanceof FileSystemException file && file.getReason() == null
        ? message + unstatedReason(file)
        : message;
  }

  /** The JDK gives these causes as a class, and only the path as the message. */
  private static String unstatedReason(FileSystemException error) {
    if (error instanceof NoSuchFileException) {
      return ": no such file or folder";
    }
    if (error instanceof AccessDeniedException) {
      return ": permission denied";
    }
    if (error instanceof NotDirectoryException) {
      return ": not a folder";
    }
    return error instanceof FileAlreadyExistsException ? ": a file is in the way" : "";
  }
}
