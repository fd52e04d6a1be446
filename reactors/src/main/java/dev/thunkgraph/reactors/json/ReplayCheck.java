package dev.thunkgraph.reactors.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.thunkgraph.hashing.code.FingerprintException;
import dev.thunkgraph.hashing.identity.LoadingEffects;
import dev.thunkgraph.reactors.ProgramException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Loading a program runs its static initialisers, and the expressions of its parameters, arguments,
 * widths and times. A replay must not repeat what those do outside the process.
 */
final class ReplayCheck {
  private static final Pattern MEMBER = Pattern.compile("([^#\\s]+)#([^#\\s]+)");

  /** A replay takes the initial values of state from the record. */
  private static final Pattern INITIAL_VALUE = Pattern.compile("/state/[^/]+/initial/");

  private ReplayCheck() {}

  static void check(byte[] json, ClassLoader loader) throws IOException {
    List<LoadingEffects.Member> named = new ArrayList<>();
    List<LoadingEffects.Member> evaluated = new ArrayList<>();
    try (JsonParser parser = new JsonFactory().createParser(json)) {
      for (JsonToken token; (token = parser.nextToken()) != null; ) {
        Matcher text = MEMBER.matcher(token == JsonToken.VALUE_STRING ? parser.getText() : "");
        if (text.matches()) {
          LoadingEffects.Member member = new LoadingEffects.Member(text.group(1), text.group(2));
          String place = parser.getParsingContext().pathAsPointer().toString();
          named.add(member);
          if (place.endsWith("/call") && !INITIAL_VALUE.matcher(place).find()) {
            evaluated.add(member);
          }
        }
      }
    }
    Optional<String> call;
    try {
      call = LoadingEffects.find(loader, named, evaluated);
    } catch (FingerprintException e) {
      throw new ProgramException(String.valueOf(e.getMessage()), e);
    }
    if (call.isPresent()) {
      throw new ProgramException(
          "a static initialiser or an argument would call " + call.get() + " again");
    }
  }
}
