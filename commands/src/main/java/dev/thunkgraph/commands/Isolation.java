package dev.thunkgraph.commands;

/**
 * How a command is kept from files that it did not declare. Whether it runs in a sandbox is part of
 * its key.
 */
public enum Isolation {
  /** Under bubblewrap. A large input folder is an overlay, which takes writes privately. */
  SANDBOX,
  /** Under a bubblewrap or kernel that has no overlays. A folder that is written to is copied. */
  SANDBOX_WITHOUT_OVERLAYS,
  /** In a private folder with a fixed environment, but with the machine's files in reach. */
  FOLDER
}
