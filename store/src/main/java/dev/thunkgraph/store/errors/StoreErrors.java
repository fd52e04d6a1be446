package dev.thunkgraph.store.errors;

import dev.thunkgraph.store.StoreException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Makes the exceptions that many parts of the store throw, so that each is worded once. */
public final class StoreErrors {
  private static final String FULL = "the disk is full. Free some space and try again";

  private StoreErrors() {}

  public static boolean isOfFullDisk(StoreException e) {
    return String.valueOf(e.getMessage()).endsWith(FULL);
  }

  public static StoreException closed() {
    return new StoreException("the store is closed");
  }

  public static StoreException noRoomToCollect(long freed) {
    return new StoreException(
        "the collection has freed "
            + Math.max(0, freed)
            + " bytes, and cannot rewrite the store to free more: "
            + FULL);
  }

  public static StoreException needsRepair(Path store, String loss) {
    return new StoreException(adviceOn(store, loss));
  }

  public static String adviceOn(Path store, String loss) {
    return "the store at " + store + " is damaged (" + loss + "): run 'thunk verify --repair'";
  }

  /** As in "cannot write to the store at .thunk: the disk is full". */
  public static StoreException cannotUse(String verb, Path store, Exception cause) {
    return cannotUse(verb, store, cause, false);
  }

  /** As {@link #cannotUse(String, Path, Exception)}, and advises a repair if it is damage. */
  public static StoreException cannotUse(
      String verb, Path store, Exception cause, boolean isDamage) {
    String reason =
        cause instanceof IOException io ? reasonOf(io) : String.valueOf(cause.getMessage());
    if (reason.contains("No space left") || reason.contains("quota exceeded")) {
      reason = FULL;
    } else if (isDamage) {
      reason = "it is damaged (" + reason + "): run 'thunk verify --repair'";
    }
    return new StoreException("cannot " + verb + " the store at " + store + ": " + reason, cause);
  }

  /** As in "cannot read a.txt: permission denied". */
  public static StoreException cannot(String action, IOException cause) {
    return new StoreException("cannot " + action + ": " + reasonOf(cause), cause);
  }

  private static String reasonOf(IOException cause) {
    String reason = String.valueOf(cause.getMessage());
    if (cause instanceof NoSuchFileException) {
      reason = "no such file or folder";
    } else if (cause instanceof AccessDeniedException) {
      reason = "permission denied";
    } else if (cause instanceof FileAlreadyExistsException) {
      reason = "something else is there already";
    }
    return reason;
  }
}
