package dev.thunkgraph.cli.store;

import dev.thunkgraph.cli.shared.ErrorReporter;
import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.graph.history.HistoryException;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.Store;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code thunk unpin}: removes pins. */
@Command(
    name = "unpin",
    description = "Remove a pin, so that a later gc may collect what it kept.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk unpin release-1.2    the pin of that name",
      "  thunk unpin 9f86d081       every pin of what has that hash"
    })
public final class UnpinCommand extends WritingCommand {
  /** Fewer hex digits than these are more likely a name. */
  private static final int LIKELY_HASH = 6;

  @Parameters(paramLabel = "PIN", description = "A pin's name, or what it keeps.")
  private String pin = "";

  @Override
  public int run() throws IOException {
    try (Store store = openForUpkeep()) {
      SortedMap<String, Item> pins = store.pins().all();
      String named = pins.containsKey(pin) ? pin : pin.replaceFirst("^pin:", "");
      List<String> names =
          pins.containsKey(named) ? List.of(named) : namesOf(itemOf(store, pins), pins);
      if (names.isEmpty()) {
        throw new UsageException(
            "'" + Text.clean(pin) + "' is not pinned: 'thunk pin' lists the pins");
      }
      for (String name : names) {
        store.pins().remove(name);
      }
      if (json) {
        JsonOutput.print(Map.of("unpinned", names), out);
      } else {
        names.forEach(name -> out.println("unpinned " + Text.clean(name)));
      }
    }
    return ExitCode.DONE;
  }

  /** The pins' own hashes come first, as what a pin keeps may have been lost to damage. */
  private Item itemOf(Store store, SortedMap<String, Item> pins) {
    List<Item> matches =
        pins.values().stream()
            .filter(
                item -> item.hash().toString().startsWith(pin) || item.toString().startsWith(pin))
            .distinct()
            .toList();
    if (matches.size() == 1 && pin.length() - pin.indexOf(':') > LIKELY_HASH) {
      return matches.get(0);
    }
    History history = new History(store);
    try {
      return history.itemOf(history.resolve(pin));
    } catch (HistoryException e) {
      throw new UsageException(
          "no pin is named '"
              + Text.clean(pin)
              + "', and "
              + Text.lines(ErrorReporter.describe(e)));
    }
  }

  private static List<String> namesOf(Item item, SortedMap<String, Item> pins) {
    return pins.keySet().stream().filter(name -> item.equals(pins.get(name))).toList();
  }
}
