package dev.thunkgraph.ir.text;

/**
 * One top-level item of an LLVM module, such as a function, a global or a type, given as offsets
 * into the module's skeleton (see {@link ModuleSplitter}).
 *
 * @param name the number of the name that it defines, or -1
 * @param lead where the white space and comments before it start
 * @param start where its text starts; a definition has only {@code define} and its linkage there
 * @param body for a definition, the number of its template; they count from 0 as they first come
 * @param size for a definition, its length in the file
 * @param holes for a definition, the name that fills each hole of its template
 */
@SuppressWarnings("ArrayRecordComponent")
public record Entity(
    Form form, int name, int line, int lead, int start, int end, int body, int size, int[] holes) {

  /** Whether it defines or declares a function that is no intrinsic. */
  public boolean isFunction() {
    return name >= 0 && (form == Form.DEFINITION || form == Form.DECLARATION);
  }

  /** The order is part of the stored format. */
  public enum Form {
    DEFINITION,
    DECLARATION,
    /** A variable, an alias or an indirect function. */
    GLOBAL,
    TYPE,
    COMDAT,
    ATTRIBUTES,
    METADATA,
    /** The triple or the data layout. */
    TARGET,
    SOURCE_FILENAME,
    ASSEMBLY,
    /** An entry of a ThinLTO summary. */
    SUMMARY,
    USE_LIST_ORDER,
    /** Only the white space and comments after the last entity. */
    END
  }
}
