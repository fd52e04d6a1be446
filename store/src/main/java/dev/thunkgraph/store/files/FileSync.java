package dev.thunkgraph.store.files;

import dev.thunkgraph.store.errors.StoreErrors;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Syncs files and folders to the disk, so that they survive a loss of power. */
public final class FileSync {
  private FileSync() {}

  /** What is not there is passed over. An interrupt stays pending. */
  public static void all(Path store, Path... paths) {
    force(store, true, paths);
  }

  /** For a file that is written in place. Its times need not survive, which costs less. */
  public static void content(Path store, Path file) {
    force(store, false, file);
  }

  private static void force(Path store, boolean withMetadata, Path... paths) {
    boolean interrupted = false;
    try {
      for (int at = 0; at < paths.length; at++) {
        try (FileChannel channel = FileChannel.open(paths[at])) {
          channel.force(withMetadata);
        } catch (ClosedByInterruptException e) {
          interrupted |= Thread.interrupted();
          at--;
        } catch (NoSuchFileException deleted) {
          // The sync of its folder makes the deletion durable.
        }
      }
    } catch (IOException e) {
      throw StoreErrors.cannotUse("write to", store, e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
