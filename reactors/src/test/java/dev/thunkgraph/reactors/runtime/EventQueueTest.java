package dev.thunkgraph.reactors.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.reactors.Tag;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventQueueTest {
  @ParameterizedTest
  @ValueSource(ints = {3, EventQueue.FEW + 1, 2 * EventQueue.FEW, 100})
  void itGivesTheEarliestWhetherItSearchesOrHasAnIndex(int ids) {
    Random random = new Random(ids);
    EventQueue queue = new EventQueue();
    Map<Integer, Tag> model = new HashMap<>();
    for (int i = 0; i < 1000; i++) {
      int id = random.nextInt(ids);
      int choice = random.nextInt(6);
      if (choice == 0) {
        queue.remove(id);
        model.remove(id);
      } else if (choice == 1 && !model.isEmpty()) {
        takeFirst(queue, model);
      } else {
        Tag tag = new Tag(random.nextInt(20), random.nextInt(3));
        queue.put(id, tag.time(), tag.microstep());
        model.put(id, tag);
      }
    }
    while (!model.isEmpty()) {
      takeFirst(queue, model);
    }
    assertThat(queue.isEmpty()).isTrue();
  }

  private static void takeFirst(EventQueue queue, Map<Integer, Tag> model) {
    Tag earliest = Collections.min(model.values());
    assertThat(new Tag(queue.firstTime(), queue.firstMicrostep())).isEqualTo(earliest);
    assertThat(model.remove(queue.takeFirst())).isEqualTo(earliest);
  }
}
