package dev.thunkgraph.cli.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.TextTable;
import dev.thunkgraph.cli.shared.ValueText;
import dev.thunkgraph.graph.history.record.ValueFiles;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.store.Contents;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Prints a blob's first lines or a tree's entries, for {@code thunk show}. */
final class ContentText {
  private static final int PREVIEW_BYTES = 2048;

  private ContentText() {}

  static void show(Contents contents, Ref ref, boolean json, int limit, PrintStream out)
      throws IOException {
    if (ref instanceof Tree tree) {
      showTree(contents, tree, json, limit, out);
      return;
    }
    Blob blob = (Blob) ref;
    if (json) {
      JsonOutput.print(
          JsonOutput.object("kind", "blob", "hash", blob.hash(), "size", blob.size()), out);
      return;
    }
    out.println("blob " + blob.hash() + ", " + Text.size(blob.size()));
    try (InputStream in = contents.open(blob)) {
      String start = new String(in.readNBytes(PREVIEW_BYTES), UTF_8);
      if (!start.isEmpty() && start.indexOf('\0') < 0) {
        out.println();
        out.println(Text.lines(start) + (blob.size() > PREVIEW_BYTES ? "..." : ""));
      }
    }
  }

  private static void showTree(
      Contents contents, Tree tree, boolean json, int limit, PrintStream out) throws IOException {
    Map<String, TreeEntry> entries = contents.list(tree);
    Map<String, Object> values = new LinkedHashMap<>();
    List<Object> objects = new ArrayList<>();
    TextTable table = new TextTable("llrl");
    for (Map.Entry<String, TreeEntry> each : entries.entrySet()) {
      String name = each.getKey();
      if (!json && objects.size() == limit) {
        table.add("...", "", "", (entries.size() - limit) + " more, which --all shows");
        break;
      } else if (each.getValue() instanceof TreeEntry.File file) {
        Blob blob = file.blob();
        String kind = file.executable() ? "executable" : "file";
        Map<String, @Nullable Object> object =
            JsonOutput.object("name", name, "kind", kind, "hash", blob.hash(), "size", blob.size());
        ValueFiles.view(contents, name, file)
            .ifPresent(
                view -> {
                  values.put(name, view);
                  object.put("value", JsonOutput.ofView(view));
                });
        objects.add(object);
        table.add(kind, blob.hash().abbreviated(), Text.size(blob.size()), name);
      } else if (each.getValue() instanceof TreeEntry.Link link) {
        objects.add(JsonOutput.object("name", name, "kind", "link", "target", link.target()));
        table.add("link", "", "", name + " -> " + link.target());
      } else {
        Hash hash = ((Tree) each.getValue()).hash();
        objects.add(JsonOutput.object("name", name, "kind", "tree", "hash", hash));
        table.add("tree", hash.abbreviated(), "", name + "/");
      }
    }
    if (json) {
      JsonOutput.print(
          JsonOutput.object("kind", "tree", "hash", tree.hash(), "entries", objects), out);
    } else {
      out.println("tree " + tree.hash());
      table.print(out, "  ");
      values.forEach(
          (name, view) -> new ValueText(out::println, limit).print(Text.clean(name) + ": ", view));
    }
  }
}
