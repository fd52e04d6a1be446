package dev.thunkgraph.commands.inplace;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import dev.thunkgraph.commands.launch.Secrets;
import dev.thunkgraph.commands.shell.ShellWords;
import dev.thunkgraph.hashing.Digest;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The variables and the umask that a command in place inherits. No observer sees which variables a
 * program reads, so all are in its key, except those that only describe the user's session.
 */
public final class UserEnvironment {
  /** Names more variables that the user vouches for, as {@link #OF_SESSION} does. */
  private static final String IGNORED = "THUNK_IGNORE_ENV";

  /** {@code bin/thunk} sets LC_ALL for the JVM, and keeps the user's here. */
  private static final String OWN_LOCALE = "THUNK_LC_ALL";

  private static final String OF_SESSION =
      "_ PWD OLDPWD SHLVL PS1 LS_COLORS COLUMNS LINES TERM TERM_* COLORTERM DISPLAY WAYLAND_DISPLAY"
          + " XAUTHORITY WINDOWID STY WINDOW TMUX TMUX_* SSH_* GPG_TTY DBUS_* XDG_SESSION_* XDG_VTNR"
          + " SESSION_MANAGER GNOME_TERMINAL_* KONSOLE_* KITTY_* ALACRITTY_* WEZTERM_* VSCODE_* WT_*"
          + " WSL_INTEROP INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID"
          + " MAKEFLAGS MAKELEVEL MFLAGS VERBOSE DESTDIR NINJA_STATUS CTEST_* CMAKE_BUILD_PARALLEL_LEVEL"
          + " THUNK_*";

  /** Those of a shared cache. They differ between its users, and change by the hour. */
  private static final List<String> CREDENTIALS =
      List.of(
          "AWS_ACCESS_KEY_ID",
          "AWS_SECRET_ACCESS_KEY",
          "AWS_SESSION_TOKEN",
          "AWS_SECURITY_TOKEN",
          "AWS_CREDENTIAL_EXPIRATION",
          "AWS_CONTAINER_*",
          "THUNK_CACHE",
          "THUNK_CACHE_TOKEN");

  /** Names more variables that hold secrets, besides those whose names look like it. */
  private static final String MORE_SECRETS = "THUNK_SECRET_ENV";

  private static final Pattern OF_SECRET =
      Pattern.compile(
          "TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|(?:^|_)(?:KEY|PASS|AUTH|PAT|JWT)(?:_|$)",
          Pattern.CASE_INSENSITIVE);

  private static final Pattern PASSWORD_IN_URL = Pattern.compile("://[^/:@\\s]*:([^/@\\s]+)@");

  /** A shorter value would be found in most outputs. */
  private static final int SHORTEST_SECRET = 8;

  private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*");

  /** As in {@code $A}, {@code $ENV{A}}, {@code getenv("A")} or {@code os.environ.get('A')}. */
  private static final Pattern USE =
      Pattern.compile(
          "(?:\\$(?!ENV\\b)\\{?|(?i:env)(?i:iron)?\\W{1,4}(?:get\\W{1,4})?)(?=([A-Za-z_]\\w*))");

  private static final Pattern UMASK = Pattern.compile("(?m)^Umask:\\s*(\\d+)");

  final Map<String, String> variables = new TreeMap<>();

  /** Nothing that holds one of these is stored. */
  final Secrets secrets;

  private final List<String> ofSession = patternsIn(OF_SESSION);
  private final List<String> ignored;
  private final String umask;
  private final Map<String, String> keyed = new TreeMap<>();
  private final Map<String, String> unkeyed = new TreeMap<>();
  private final String digest;

  /** {@code given} are the variables of this process. */
  public UserEnvironment(Map<String, String> given) throws IOException {
    variables.putAll(given);
    String locale = variables.remove(OWN_LOCALE);
    if (locale != null) {
      variables.compute("LC_ALL", (name, value) -> locale.isEmpty() ? null : locale);
    }
    ignored = patternsIn(variables.getOrDefault(IGNORED, ""));
    variables.forEach(
        (name, value) -> {
          if (!matches(name, CREDENTIALS)) {
            (matches(name, ofSession) || matches(name, ignored) ? unkeyed : keyed).put(name, value);
          }
        });
    secrets = secretsAmong(variables);
    Path status = Path.of("/proc/self/status");
    Matcher line = UMASK.matcher(Files.exists(status) ? Files.readString(status, ISO_8859_1) : "");
    umask = line.find() ? line.group(1) : "022";
    keyed.put("the umask", umask);
    digest = digestOf("", keyed);
  }

  /** A text with the secrets among some variables masked. */
  public static String withoutSecrets(String text, Map<String, String> variables) {
    return secretsAmong(variables).mask(text);
  }

  private static Secrets secretsAmong(Map<String, String> variables) {
    List<String> declared = patternsIn(variables.getOrDefault(MORE_SECRETS, ""));
    Map<String, String> values = new TreeMap<>();
    variables.forEach(
        (name, value) -> {
          Matcher password = PASSWORD_IN_URL.matcher(value);
          boolean isLong = value.strip().length() >= SHORTEST_SECRET;
          if (password.find()) {
            boolean isEnough = password.group(1).length() >= SHORTEST_SECRET;
            values.put(name, password.group(isEnough ? 1 : 0));
          } else if (matches(name, declared)
              ? !value.isBlank()
              : isLong && OF_SECRET.matcher(name).find() && !isPath(value)) {
            values.put(name, value);
          }
        });
    values.remove(MORE_SECRETS);
    return Secrets.of(values);
  }

  /** As of a key file. A key in base64 may start with a slash too. */
  private static boolean isPath(String value) {
    return value.startsWith("/") && new File(value).exists();
  }

  /** One of the shared cache's credentials that a script names. No key can stand for its value. */
  Optional<String> credentialNamedIn(String script) {
    return namesIn(script).filter(name -> matches(name, CREDENTIALS)).findFirst();
  }

  /**
   * A variable that the text of a file uses, that is in no key, and that the user has not named.
   */
  Optional<String> unkeyedNameIn(String text) {
    return namesIn(text)
        .filter(name -> matches(name, ofSession) || matches(name, CREDENTIALS))
        .filter(name -> !isSetByShell(name) && !matches(name, ignored))
        .findFirst();
  }

  private static Stream<String> namesIn(String script) {
    return USE.matcher(script).results().map(use -> use.group(1));
  }

  private static boolean isSetByShell(String name) {
    return name.equals("_") || name.equals("PWD") || name.equals("OLDPWD");
  }

  private static List<String> patternsIn(String list) {
    return List.of(list.split("[ ,]+", -1));
  }

  private static boolean matches(String name, List<String> patterns) {
    for (String pattern : patterns) {
      if (pattern.endsWith("*")
          ? name.regionMatches(0, pattern, 0, pattern.length() - 1)
          : name.equals(pattern)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Stands for all that counts for a script, so that no value is stored. A variable of the session
   * counts too if the script names it.
   */
  public String digest(String script) {
    Map<String, String> named =
        Maps.filterKeys(
            unkeyed,
            name ->
                !isSetByShell(name)
                    && script.contains(name)
                    && namesIn(script).anyMatch(name::equals));
    return named.isEmpty() ? digest : digestOf(digest, named);
  }

  /**
   * A word for each variable that counts: its name, and one byte of its digest. That is enough to
   * tell the user which has changed, and too little to guess a secret from.
   */
  public Set<String> summary() {
    Set<String> words = new TreeSet<>();
    keyed.forEach(
        (name, value) -> words.add(name + "=" + digestOf("", Map.of(name, value)).substring(0, 2)));
    return words;
  }

  private static String digestOf(String start, Map<String, String> values) {
    StringBuilder text = new StringBuilder(start);
    values.forEach((name, value) -> text.append(name).append('=').append(value).append('\0'));
    return Digest.SHA256.hash(text.toString().getBytes(UTF_8)).toString();
  }

  /**
   * The shell commands that set it up, in a shell that has no variables. Where that is bash, it
   * refuses a value for some names, such as UID, and exports its own.
   */
  String script() {
    StringBuilder script = new StringBuilder("{ umask ").append(umask);
    variables.forEach(
        (name, value) -> {
          if (NAME.matcher(name).matches() && !name.equals("PWD")) {
            script.append("; command export ").append(name).append('=');
            script.append(ShellWords.quote(value)).append(" || export ").append(name);
          }
        });
    return script.append("; } 2>&-").toString();
  }
}
