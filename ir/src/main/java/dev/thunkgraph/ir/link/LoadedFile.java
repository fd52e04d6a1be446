package dev.thunkgraph.ir.link;

import java.util.List;

/**
 * An object or an archive's member that a link loads.
 *
 * @param name what a message calls it
 * @param path a file that holds it, relative to the link's folder or absolute
 * @param isBitcode false for a native object
 * @param symbols for bitcode, how the linker has resolved its symbols, in their order
 */
public record LoadedFile(
    String name, String path, boolean isMember, boolean isBitcode, List<Resolution> symbols) {

  /**
   * One symbol of a bitcode file.
   *
   * @param name its bytes, one for each character
   * @param flags as llvm-lto2 takes them
   */
  public record Resolution(String name, String flags) {
    /** Whether this is the definition that the program uses. */
    public boolean wins() {
      return flags.contains("p");
    }

    /** Whether native code may use it, or the linker redirects it. */
    public boolean isSeenOutside() {
      return flags.contains("x") || flags.contains("r");
    }
  }
}
