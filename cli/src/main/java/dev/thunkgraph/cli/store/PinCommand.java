package dev.thunkgraph.cli.store;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.TextTable;
import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.graph.history.Target;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.Store;
import java.io.IOException;
import java.util.Locale;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code thunk pin}: keeps something from garbage collection, or lists the pins. */
@Command(
    name = "pin",
    description = "Keep a blob, tree or result from ever being collected; or list the pins.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk pin app --name release-1.2    the latest result of app, with its files",
      "  thunk pin                           lists them"
    })
public final class PinCommand extends WritingCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "REF",
      description = "A hash or its prefix, a name, or a run.")
  private @Nullable String reference;

  @Option(names = "--name", description = "The pin's name (default: its kind and hash).")
  private @Nullable String name;

  @Override
  public int run() throws IOException {
    String asked = reference;
    if (asked == null) {
      list();
      return ExitCode.DONE;
    }
    try (Store store = openExisting()) {
      History history = new History(store);
      Target target = orUsageError(() -> history.resolve(asked));
      String pin = name != null ? name : orUsageError(() -> history.itemOf(target)).toString();
      Item item = orUsageError(() -> history.pin(pin, target));
      if (json) {
        JsonOutput.print(toJson(pin, item), out);
      } else {
        out.println(item);
      }
    }
    return ExitCode.DONE;
  }

  private void list() throws IOException {
    if (name != null) {
      throw new UsageException("--name needs something to pin: give a hash or a name too");
    }
    try (Store store = Store.openReadOnly(store())) {
      SortedMap<String, Item> pins = store.pins().all();
      if (json) {
        JsonOutput.print(
            pins.entrySet().stream().map(pin -> toJson(pin.getKey(), pin.getValue())).toList(),
            out);
        return;
      }
      TextTable table = new TextTable("ll");
      pins.forEach((pin, item) -> table.add(item, pin.equals(item.toString()) ? "" : pin));
      table.print(out, "");
    }
  }

  static Object toJson(String name, Item item) {
    return JsonOutput.object(
        "name", name, "kind", item.kind().name().toLowerCase(Locale.ROOT), "hash", item.hash());
  }
}
