package dev.thunkgraph.cli.reactor;

import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.StepJson;
import dev.thunkgraph.cli.shared.Subcommand;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.reactors.PortEvent;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.ReactionException;
import dev.thunkgraph.reactors.Refusal;
import dev.thunkgraph.reactors.Tag;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Prints what a reactor program does: as it goes, or as one JSON object at its end. */
final class ReactorReport {
  private final Subcommand command;
  private final List<Object> outputs = new ArrayList<>();
  private final List<Object> refusals = new ArrayList<>();
  private @Nullable Tree checkpoint;
  private Tag checkpointTag = Tag.ZERO;

  ReactorReport(Subcommand command) {
    this.command = command;
  }

  void output(PortEvent event) {
    if (command.json) {
      outputs.add(
          JsonOutput.object(
              "tag", StepJson.of(event.tag()),
              "port", event.port(),
              "channel", event.channel(),
              "value", toJson(event.value())));
      return;
    }
    String channel = event.channel() == 0 ? "" : "[" + event.channel() + "]";
    // An array has no text of its own.
    String listed = Arrays.deepToString(new Object[] {event.value()});
    String value = listed.substring(1, listed.length() - 1);
    command.out.println(Text.clean(event.tag() + " " + event.port() + channel + " = " + value));
    command.out.flush();
  }

  void refused(Refusal refusal) {
    command.err.println("thunk: " + refusal);
    if (command.json) {
      refusals.add(
          JsonOutput.object(
              "tag",
              StepJson.of(refusal.tag()),
              "path",
              refusal.path(),
              "reason",
              refusal.reason()));
    }
  }

  void resumed(Tag tag, Tree from) {
    saved(tag, from);
    command.err.println(
        "thunk: going on from " + tag + ", checkpoint " + from.hash().abbreviated());
  }

  void saved(Tag tag, Tree snapshot) {
    checkpointTag = tag;
    checkpoint = snapshot;
  }

  void finished(Tag tag, boolean hasEnded, String how) throws IOException {
    command.err.println(
        "thunk: "
            + (hasEnded ? "ended" : "paused")
            + " at "
            + tag
            + ", "
            + how
            + lastCheckpoint(tag));
    printJson(JsonOutput.object("tag", StepJson.of(tag), "ended", hasEnded));
  }

  private String lastCheckpoint(@Nullable Tag now) {
    return checkpoint == null
        ? ""
        : "; checkpoint "
            + checkpoint.hash().abbreviated()
            + (checkpointTag.equals(now) ? "" : " is of " + checkpointTag);
  }

  /** Of a body's stack trace, only its own frames are shown. */
  void failed(RuntimeException error) throws IOException {
    command.err.println("thunk: " + error.getMessage() + lastCheckpoint(null));
    Map<String, @Nullable Object> object = JsonOutput.object("error", error.getMessage());
    if (error instanceof ReactionException reaction) {
      object.putAll(JsonOutput.object("path", reaction.path(), "tag", StepJson.of(reaction.tag())));
      for (Throwable cause = error.getCause(); cause != null; cause = cause.getCause()) {
        if (cause != error.getCause()) {
          command.err.println("caused by " + cause);
        }
        printOwnFrames(cause);
      }
    }
    printJson(object);
  }

  private void printOwnFrames(Throwable thrown) {
    int shown = 0;
    for (StackTraceElement frame : thrown.getStackTrace()) {
      boolean isOurs = frame.getClassName().startsWith(ProgramException.class.getPackageName());
      if ((isOurs && shown > 0) || shown == 20) {
        return;
      }
      // The classes that all the bodies of a .lf program share are from no file.
      if (!isOurs && (frame.getFileName() != null || !frame.getClassName().startsWith("lf."))) {
        command.err.println("\tat " + frame);
        shown++;
      }
    }
  }

  private void printJson(Map<String, @Nullable Object> object) throws IOException {
    if (command.json) {
      object.put("checkpoint", checkpoint == null ? null : checkpoint.hash());
      object.put("outputs", outputs);
      object.put("refusals", refusals);
      JsonOutput.print(object, command.out);
    }
  }

  private static @Nullable Object toJson(Object value) {
    try {
      return JsonOutput.ofView(Value.of(value).view());
    } catch (UnencodableException notAValue) {
      return value.toString();
    }
  }
}
