package dev.thunkgraph.commands.graphfile.syntax;

import com.fasterxml.jackson.core.JsonProcessingException;

/** Turns the JSON parser's exceptions into messages for the person who wrote the file. */
public final class JsonErrors {
  private JsonErrors() {}

  /** The message, less its advice to programmers. */
  public static String describe(JsonProcessingException error) {
    return "bad JSON: "
        + error
            .getOriginalMessage()
            .replaceAll("\\[Source: .*?; (line.*?)]", "$1")
            .replaceAll(": enable `.*", "");
  }
}
