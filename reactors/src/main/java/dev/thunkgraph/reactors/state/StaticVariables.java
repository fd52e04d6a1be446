package dev.thunkgraph.reactors.state;

import dev.thunkgraph.hashing.Value;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One execution's use of the static variables of its {@code .lf} files. It saves and restores them.
 *
 * <p>An execution and its fork have the same classes, but each must have its own values. So once a
 * checkpoint has been resumed, executions take turns, and the values are swapped between turns.
 */
public final class StaticVariables {
  /** It names a variable that cannot be given its value, and the reason. */
  public static final class NotRestoredException extends RuntimeException {
    private static final long serialVersionUID = 1;

    NotRestoredException(String title, @Nullable String reason) {
      super(title + " cannot be restored: " + reason);
    }
  }

  /** What the executions of one class loader share. Nothing in it keeps that loader alive. */
  private static final class Shared {
    /** The classes with variables, in the order in which they were initialised. */
    final List<WeakReference<Class<?>>> classes = new CopyOnWriteArrayList<>();

    volatile boolean takesTurns;

    /** The execution whose values the variables have. */
    volatile WeakReference<@Nullable StaticVariables> current = new WeakReference<>(null);
  }

  private static final Map<ClassLoader, Shared> SHARED =
      Collections.synchronizedMap(new WeakHashMap<>());

  private static final ClassValue<List<StaticVariable>> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected List<StaticVariable> computeValue(Class<?> type) {
          return StaticVariable.of(type);
        }
      };

  private final List<Shared> loaders;
  private final Shared turns;
  private final WeakReference<@Nullable StaticVariables> self = new WeakReference<>(this);
  private final Function<String, Optional<Class<?>>> classes;

  /** Its values while another execution has the turn. */
  private @Nullable List<SavedVariable> parked;

  /** Whether it has been given values of its own. Until then, it shares them with any other. */
  private boolean hasOwnValues;

  /**
   * @param loaders those of the program's generated classes
   * @param classes finds a class by the name that a checkpoint has for it
   */
  public StaticVariables(List<ClassLoader> loaders, Function<String, Optional<Class<?>>> classes) {
    this.loaders = loaders.stream().map(StaticVariables::sharedBy).toList();
    this.turns = loaders.isEmpty() ? new Shared() : this.loaders.get(0);
    this.classes = classes;
  }

  private static Shared sharedBy(ClassLoader loader) {
    return SHARED.computeIfAbsent(loader, first -> new Shared());
  }

  /** Notes the initial values of a class. Its initialiser calls this last. */
  public static void onInitialised(Class<?> type) {
    if (!OF_CLASS.get(type).isEmpty()) {
      sharedBy(type.getClassLoader()).classes.add(new WeakReference<>(type));
    }
  }

  private List<StaticVariable> all() {
    List<StaticVariable> all = new ArrayList<>();
    for (Shared loader : loaders) {
      for (WeakReference<Class<?>> reference : loader.classes) {
        Class<?> type = reference.get();
        all.addAll(type == null ? List.of() : OF_CLASS.get(type));
      }
    }
    return all;
  }

  /**
   * Does some work while the variables have this execution's values.
   *
   * @throws NotRestoredException if they cannot be given those back
   */
  public void inTurn(Runnable work) {
    if (turns.takesTurns) {
      synchronized (turns) {
        takeTurn();
        if (!turns.classes.isEmpty() || loaders.size() > 1) {
          work.run();
          return;
        }
      }
    } else if (turns.current.get() != this) {
      turns.current = self;
    }
    work.run();
  }

  private void takeTurn() {
    StaticVariables other = turns.current.get();
    if (other != null
        && other != this
        && other.parked == null
        && (hasOwnValues || other.hasOwnValues)) {
      other.parked = other.save(new MutableValues());
      other.hasOwnValues = true;
    }
    turns.current = self;
    if (parked != null) {
      assign(parked);
      parked = null;
    }
  }

  /** Sets aside another execution's values, before the making of instances can change them. */
  public void beginRestore() {
    synchronized (turns) {
      turns.takesTurns = !loaders.isEmpty();
      hasOwnValues = true;
      takeTurn();
    }
  }

  /** All variables of the initialised classes. The freezer is left with their mutable objects. */
  public List<SavedVariable> save(MutableValues freezer) {
    List<StaticVariable> all = all();
    List<StaticVariable> changed = new ArrayList<>();
    for (StaticVariable variable : all) {
      if (variable.hasChanged()) {
        changed.add(variable);
      } else {
        // The freezer will then refuse a changed variable that shares an object with this one.
        var unused = saveChanged(variable, freezer);
      }
    }
    List<SavedVariable> saved = new ArrayList<>();
    for (StaticVariable variable : all) {
      saved.add(
          changed.contains(variable)
              ? saveChanged(variable, freezer)
              : saved(variable, Optional.empty(), ""));
    }
    return saved;
  }

  private static SavedVariable saveChanged(StaticVariable variable, MutableValues freezer) {
    try {
      Value value = variable.freeze(freezer, new HashMap<>());
      return variable.isFinal() && !variable.canRefill()
          ? saved(variable, Optional.empty(), "it is final, and no array or mutable collection")
          : saved(variable, Optional.of(value.get()), "");
    } catch (IllegalArgumentException e) {
      return saved(variable, Optional.empty(), String.valueOf(e.getMessage()));
    }
  }

  private static SavedVariable saved(StaticVariable of, Optional<Object> value, String whyLost) {
    return new SavedVariable(of.owner.getName(), of.name, of.initialDigest, value, whyLost);
  }

  /** The final variables that hold a mutable object, by that object. No restore replaces it. */
  public IdentityHashMap<Object, List<String>> finalHolders() {
    IdentityHashMap<Object, List<String>> holders = new IdentityHashMap<>();
    for (StaticVariable variable : all()) {
      if (variable.isFinal() && variable.canRefill()) {
        holders.put(variable.get(), List.of(variable.owner.getName(), variable.name));
      }
    }
    return holders;
  }

  /** Initialises the class of a variable, and returns what that holds. */
  public Optional<Object> valueOf(String owner, String name) {
    return find(owner, name).map(StaticVariable::get);
  }

  /**
   * Whether a variable's class is the very one that was saved, but has given it another initial
   * value. This initialises that class.
   */
  public boolean startsDifferently(SavedVariable saved) {
    return find(saved.owner(), saved.name())
        .filter(now -> now.owner.getName().equals(saved.owner()))
        .filter(now -> !now.initialDigest.equals(saved.initial()))
        .isPresent();
  }

  private Optional<StaticVariable> find(String owner, String name) {
    Class<?> type = classes.apply(owner).orElse(null);
    if (type == null) {
      return Optional.empty();
    }
    try {
      Class.forName(type.getName(), true, type.getClassLoader());
    } catch (ClassNotFoundException | LinkageError e) {
      Throwable cause = e.getCause() != null ? e.getCause() : e;
      throw new NotRestoredException(
          SavedVariable.titleOf(owner, name), "its initialiser throws " + cause);
    }
    return OF_CLASS.get(type).stream().filter(variable -> variable.name.equals(name)).findAny();
  }

  /**
   * Gives each variable its saved value, or its initial one if it had not changed. It follows
   * {@link #beginRestore}.
   *
   * @throws NotRestoredException if that cannot be done
   */
  public void restore(List<SavedVariable> saved) {
    synchronized (turns) {
      parked = saved;
      takeTurn();
    }
  }

  private void assign(List<SavedVariable> saved) {
    Map<StaticVariable, Object> values = new HashMap<>();
    for (SavedVariable variable : saved) {
      if (variable.hasChanged()) {
        Object value =
            variable
                .value()
                .orElseThrow(() -> new NotRestoredException(variable.title(), variable.whyLost()));
        values.put(
            find(variable.owner(), variable.name())
                .orElseThrow(() -> new NotRestoredException(variable.title(), "it is gone")),
            value);
      }
    }
    for (StaticVariable variable : all()) {
      try {
        Object value = values.get(variable);
        if (value != null) {
          // Thawing hands out the frozen form's own arrays.
          variable.set(Value.of(value).get(), classes);
        } else if (variable.hasChanged()) {
          variable.reset();
        }
      } catch (IllegalArgumentException e) {
        throw new NotRestoredException(
            SavedVariable.titleOf(variable.owner.getName(), variable.name), e.getMessage());
      }
    }
  }
}
