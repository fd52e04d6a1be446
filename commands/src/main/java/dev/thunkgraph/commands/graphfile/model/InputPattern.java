package dev.thunkgraph.commands.graphfile.model;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One of a command's inputs, with its variables put in.
 *
 * @param except the later inputs that start with {@code !}, which take files out of it again
 * @param mayExclude whether it is such an input itself
 */
public record InputPattern(Text path, List<Text> except, boolean mayExclude) {
  /** An item that starts with {@code !} is a name like any other. */
  private static final Pattern STARTS_WITH_ITEM = Pattern.compile("\\$\\{(item|name|stem|dir)}");

  public static List<InputPattern> of(List<Text> written, Variables variables) {
    List<InputPattern> patterns = new ArrayList<>(written.size());
    List<Text> except = List.of();
    for (Text each : Lists.reverse(written)) {
      for (Text input : Lists.reverse(variables.expand(List.of(each)))) {
        boolean mayExclude =
            input.text().startsWith("!") && !STARTS_WITH_ITEM.matcher(each.text()).lookingAt();
        patterns.add(new InputPattern(input, except, mayExclude));
        if (mayExclude) {
          except = ImmutableList.<Text>builder().add(input).addAll(except).build();
        }
      }
    }
    return Lists.reverse(patterns);
  }
}
