package dev.thunkgraph.ir.hash;

import java.util.regex.Pattern;

/**
 * Recognises the library functions that LLVM treats specially by name. For example, it deletes a
 * call of {@code free(null)} whatever the body says. Such a function is therefore not equal to a
 * copy under another name. Matching too many names is harmless.
 */
final class LibraryNames {
  private static final String RUNTIME =
      "(__(?!cxx_|clang_)|_IO_|_Unwind_|_Zn[wa]|_Zd[la]|\\?\\?(2|3|_U|_V)|vec_).*|_ZSt9terminatev"
          + "|abort|atexit|exit|_Exit";
  private static final String MEMORY =
      "(mem|st[pr]|wcs)[a-z]{2,8}(_r|_pattern\\d+)?|b(cmp|copy|zero)|free|(m|c|v|pv|aligned_)alloc"
          + "|realloc(f|array)?|posix_memalign|qsort";
  private static final String NUMBERS =
      "(a?(cos|sin|tan)h?|atan2|sincos|c?abs|(cb|sq)rt|ceil|copysign|erfc?|exp(10|2|m1)?|fabs|fdim"
          + "|floor|fma|f(max|min)(imum(_num)?)?|fmod|frexp|hypot|ilogb|ldexp|log(10|1p|2|b)?|modf|nan"
          + "|nearbyint|next(after|toward)|pow|remainder|remquo|l{0,2}(abs|rint|round)|roundeven"
          + "|scalbl?n|[lt]gamma|trunc)[fl]?|(ffs|fls)l{0,2}|ato(f|i|ll?)|(hton|ntoh)[ls]"
          + "|(is|to)ascii|isdigit|fe[gs]et(env|mode)";
  private static final String SYSTEM =
      "v?(f|s|sn)?i?(print|scan)f|(f?(get|put)(c|s|char)|f(read|write))(_unlocked)?|ungetc"
          + "|(f|fd|p)?open(64|dir)?|[fp]close|closedir|f(eof|error|flush|ileno|ork|[gs]etpos)"
          + "|f(seek|tell)o?(64)?|f(try|un)?lockfile|[fl]?stat(vfs)?(64)?|p?(read|write)|exec[lv]\\w{0,2}"
          + "|access|chmod|l?chown|clearerr|ctermid|(get|unset)env|[gs]etitimer|getlogin_r|getpwnam"
          + "|gettimeofday|(mk|rm)dir|mktime|perror|readlink|realpath|remove|rename|rewind|setv?buf"
          + "|system|times|tmpfile(64)?|uname|unlink|utimes?";
  private static final Pattern ALL =
      Pattern.compile(String.join("|", RUNTIME, MEMORY, NUMBERS, SYSTEM));

  private LibraryNames() {}

  static boolean contain(String name) {
    boolean ofClass = name.startsWith("_ZN");
    return !ofClass && ALL.matcher(name).matches();
  }
}
