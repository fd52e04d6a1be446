package dev.thunkgraph.hashing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.StringReader;
import java.lang.reflect.Field;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

@SuppressWarnings({"unchecked", "UnusedVariable", "NullAway", "NonApiType"})
class PlainValuesTest {
  static class Party {
    private String name;
  }

  static class Customer extends Party {
    int age;
    List<String> tags = new ArrayList<>();
    List<String> view = Collections.unmodifiableList(tags);
  }

  static class Holder {
    Object held;

    Holder(Object held) {
      this.held = held;
    }
  }

  static final class Unit {
    static final Unit METRE = new Unit("m");
    final String symbol;

    Unit(String symbol) {
      this.symbol = symbol;
    }
  }

  static final class Day {
    final DayOfWeek day = DayOfWeek.MONDAY;
    private int hash;

    @Override
    public boolean equals(Object other) {
      return other instanceof Day that && day == that.day;
    }

    @Override
    public int hashCode() {
      hash = hash != 0 ? hash : day.hashCode();
      return hash;
    }
  }

  /** A tree whose nodes know their parents. */
  static final class Branch {
    Branch parent;
    Branch child;
  }

  static final class BranchCodec implements Codec<Branch, Integer> {
    @Override
    public Class<Branch> type() {
      return Branch.class;
    }

    @Override
    public Integer encode(Branch branch) {
      return branch.child == null ? 0 : 1 + encode(branch.child);
    }

    @Override
    public Branch decode(Integer height) {
      Branch branch = new Branch();
      if (height > 0) {
        branch.child = decode(height - 1);
        branch.child.parent = branch;
      }
      return branch;
    }
  }

  record Table(List<String> rows, Map<String, Integer> index) {}

  static <T> T copy(T object) {
    return (T) ValueTest.reread(Value.of(object)).get();
  }

  @Test
  void eachReaderGetsItsOwnCopyOfABean() {
    Customer customer = new Customer();
    customer.tags.add("new");
    Value value = Value.of(customer);
    customer.age = 1;

    Customer first = (Customer) value.get();
    first.tags.add("changed");

    assertThat(first.view).containsExactly("new", "changed");
    assertThat(((Customer) value.get()).tags).containsExactly("new");
    assertThat(Value.fromBytes(value.toBytes()))
        .hasToString("Customer(name=null, age=0, tags=[\"new\"], view=[\"new\"])");
  }

  @Test
  void aCollectionOrArrayInAFieldKeepsItsClass() {
    for (Object held :
        List.of(
            new TreeMap<>(Map.of(1, 2)),
            new HashSet<>(Set.of(1)),
            EnumSet.noneOf(DayOfWeek.class),
            new LinkedHashMap<>(Map.of(1, 2)),
            Arrays.asList(1, null),
            new String[] {"a", null},
            new int[][] {{1}, {}})) {
      assertThat(copy(new Holder(held)).held).hasSameClassAs(held).isEqualTo(held);
    }
  }

  @Test
  void anObjectThatIsHeldTwiceComesBackAsOneWhateverTheOrderOfAHashTable() {
    Set<Value> encodings = new HashSet<>();
    for (int capacity = 1; capacity < 512; capacity *= 2) {
      Customer shared = new Customer();
      Map<String, Holder> orders = new HashMap<>(capacity);
      for (int i = 0; i < 20; i++) {
        orders.put("order " + i * 37, new Holder(i % 2 == 0 ? shared : new Customer()));
      }
      encodings.add(Value.of(orders));
      assertThat(copy(orders).values().stream().map(order -> order.held).distinct()).hasSize(11);
    }
    assertThat(encodings).hasSize(1);
  }

  @Test
  void aConstantComesBackAsItself() {
    assertThat(copy(new Holder(Unit.METRE)).held).isSameAs(Unit.METRE);
    assertThat(copy(new Unit("m"))).isNotSameAs(Unit.METRE);
  }

  /** Its field is not final, and its constants are elsewhere. */
  static final class Currency {
    private String code;

    Currency(String code) {
      this.code = code;
    }
  }

  interface Currencies {
    Currency EURO = new Currency("EUR");
    Value MADE_MEANWHILE = Value.of(EURO);
  }

  static final class Defaults {
    static final Holder HOLDER = new Holder(1);
  }

  @Test
  void aConstantOfAnotherClassComesBackAsItselfIfItCannotChange() {
    assertThat(copy(new Currency("EUR")).code).isEqualTo("EUR");
    assertThat(copy(List.of(Currencies.EURO)).get(0)).isSameAs(Currencies.EURO);
    assertThat(Currencies.MADE_MEANWHILE).isEqualTo(Value.of(Currencies.EURO));
    assertThat(copy(new Currency("EUR"))).isNotSameAs(Currencies.EURO);
    assertThat(copy(Defaults.HOLDER)).isNotSameAs(Defaults.HOLDER);
  }

  static final class Wrapper {
    static final Wrapper OF_TABLE = new Wrapper(new Table(List.of(), Map.of()));
    private Object wrapped;

    Wrapper(Object wrapped) {
      this.wrapped = wrapped;
    }
  }

  @Test
  void aConstantCountsByWhatItHoldsAndBringsItsClasses() throws Exception {
    Value before = Value.of(Wrapper.OF_TABLE);
    assertThat(before.classes()).containsExactlyInAnyOrder(Wrapper.class, Table.class);

    Field wrapped = Wrapper.class.getDeclaredField("wrapped");
    wrapped.set(Wrapper.OF_TABLE, new Table(List.of("row"), Map.of()));

    assertThat(Value.of(Wrapper.OF_TABLE)).isNotEqualTo(before);
    assertThat(
            Value.fromBytes(before.toBytes())
                .bind(name -> Optional.of(name.endsWith("Table") ? Table.class : Wrapper.class)))
        .isEmpty();
  }

  static final class Mode {
    static final Mode FAST = new Mode();
    static final Mode DEFAULT = FAST;
  }

  @Test
  void aConstantIsNamedByTheFieldThatMadeItAndNotByAnAlias() {
    assertThat(Value.of(Mode.DEFAULT)).hasToString("Mode.FAST");
  }

  static final class Price {
    final Object currency;

    Price(Object currency) {
      this.currency = currency;
    }
  }

  static final class Prices {
    static final Price FREE = new Price(new Currency("EUR"));
    static final Price OPEN = new Price(new Holder(1));
  }

  @Test
  void aConstantMayHoldObjectsThatHaveNoEqualsIfTheyCannotChange() {
    assertThat(copy(Prices.FREE)).isSameAs(Prices.FREE);
    assertThat(copy(Prices.OPEN)).isNotSameAs(Prices.OPEN);
  }

  static final class Startup {
    static final Currency POUND = new Currency("GBP");
    static final Object READ_MEANWHILE = readOnAnotherThread(Value.of(POUND));
  }

  private static Object readOnAnotherThread(Value value) {
    return CompletableFuture.supplyAsync(() -> ValueTest.reread(value).get())
        .orTimeout(60, TimeUnit.SECONDS)
        .join();
  }

  @Test
  void aWorkerReadsAConstantWhoseInitialiserIsWaitingForIt() {
    assertThat(Startup.READ_MEANWHILE).isSameAs(Startup.POUND);
  }

  static final class Quantity {
    final Unit unit = Unit.METRE;
    final int hash = unit.hashCode();

    @Override
    public boolean equals(Object other) {
      return other instanceof Quantity;
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  @Test
  void aHashCodeThatWasMadeOfAConstantIsRefused() {
    assertThatThrownBy(() -> Value.of(new Quantity())).hasMessageStartingWith("Quantity.hash: ");
  }

  @SuppressWarnings("serial")
  static class Page extends ArrayList<ArrayList<String>> {
    int total;

    @Override
    public boolean add(ArrayList<String> row) {
      total++;
      return super.add(row);
    }
  }

  @SuppressWarnings("serial")
  static final class Counts extends HashMap<String, Integer> {
    @Override
    public Integer get(Object key) {
      return getOrDefault(key, 0);
    }
  }

  @SuppressWarnings("serial")
  static final class Names extends TreeSet<String> {
    Names() {
      super(String.CASE_INSENSITIVE_ORDER);
    }
  }

  @Test
  void aSubclassOfACollectionKeepsItsClassFieldsAndMembers() {
    Page page = new Page();
    page.total = 40;
    page.add(new ArrayList<>(List.of("a")));
    Counts counts = new Counts();
    counts.put("a", 1);
    Names names = new Names();
    names.add("Ann");

    Page back = copy(List.of(page)).get(0);
    back.add(back.get(0));

    assertThat(back.total).isEqualTo(42);
    assertThat(back).hasSize(2);
    assertThat(page).hasSize(1);
    assertThat(copy(counts).get("b")).isZero();
    assertThat(copy(counts).entrySet()).containsExactly(Map.entry("a", 1));
    assertThat(copy(names).contains("ANN")).isTrue();
    assertThat(Value.fromBytes(Value.of(page).toBytes()))
        .hasToString("Page(total=41, super=[[\"a\"]])");
  }

  static final class Account {
    transient String password;
    transient String text;
    transient List<String> roles = List.of("reader");
    @NotInput String token = "hunter2";

    @Override
    public String toString() {
      text = text != null ? text : "an account";
      return text;
    }
  }

  record Login(String user, @NotInput String token, int port, @NotInput Thread owner) {
    Login {
      Objects.requireNonNull(token);
    }
  }

  @Test
  void aFieldOfARecordThatIsNoInputIsNotStoredAndArrivesUnset() {
    Login login = new Login("ann", "hunter2", 22, Thread.currentThread());
    Value value = Value.of(List.of(login));

    assertThat(Value.fromBytes(value.toBytes())).hasToString("[Login(user=\"ann\", port=22)]");
    assertThat(value).isEqualTo(Value.of(List.of(new Login("ann", "other", 22, login.owner()))));
    assertThat(List.of(Value.of(login).get(), copy(login)))
        .allMatch(it -> it.toString().equals("Login[user=ann, token=null, port=22, owner=null]"));
  }

  @Test
  void whatMayBeASecretIsLeftOutOrRefused() {
    Account account = new Account();
    assertThat(account).hasToString("an account");

    assertThat(Value.fromBytes(Value.of(account).toBytes()))
        .hasToString("Account(password=null, roles=[\"reader\"], text=null)");
    assertThat(copy(account).token).isNull();
    account.password = "hunter2";
    assertThatThrownBy(() -> Value.of(account))
        .hasMessageStartingWith("Account.password: a transient field");
  }

  record Birthday(Customer customer) {
    Birthday {
      customer.age++;
    }
  }

  @Test
  void theConstructorOfARecordDoesNotChangeABeanAgain() {
    Birthday birthday = new Birthday(new Customer());

    assertThat(((Birthday) Value.of(birthday).get()).customer.age).isEqualTo(1);
    assertThat(copy(birthday).customer.age).isEqualTo(1);
  }

  @Test
  void aClassLoaderIsRefused() {
    assertThatThrownBy(() -> Value.of(new Loader())).hasMessageContaining("live resource");
  }

  static final class Loader extends ClassLoader {}

  @Test
  void aCachedHashCodeIsLeftOut() {
    Day hashed = new Day();
    assertThat(new HashSet<>(List.of(hashed))).contains(copy(hashed));
    assertThat(Value.of(hashed)).isEqualTo(Value.of(new Day()));
  }

  @Test
  void aPatternKeepsFlagsThatItSetsMidway() {
    assertThat(copy(Pattern.compile("a(?i)b")).asMatchPredicate()).accepts("aB").rejects("AB");
  }

  @Test
  void whatCannotBeRestoredIsRefusedWithItsPath() {
    Holder ring = new Holder(null);
    ring.held = List.of(new Holder(ring));
    assertThatThrownBy(() -> Value.of(ring))
        .isInstanceOf(UnencodableException.class)
        .hasMessageStartingWith("Holder.held > item 0 > Holder.held: it leads back to the Holder");
    Map.of(
            "live resource", new StringReader(""),
            "lambda", (Runnable) () -> {},
            "anonymous", new Holder(1) {},
            "order of access", new LinkedHashMap<>(1, 1, true),
            "ConcurrentLinkedQueue", new ConcurrentLinkedQueue<>())
        .forEach(
            (reason, held) ->
                assertThatThrownBy(() -> Value.of(new Holder(held)))
                    .hasMessageStartingWith("Holder.held: ")
                    .hasMessageContaining(reason));
    class Settings {
      Properties all = new Properties();
    }
    assertThatThrownBy(() -> Value.of(new Settings())).isInstanceOf(UnencodableException.class);
  }

  @Test
  void aCodecMakesAValueOfACycle() {
    Branch tree = new BranchCodec().decode(2);
    Value.addCodec(BranchCodec.class);

    Branch back = (Branch) copy(new Holder(tree)).held;

    assertThat(back.child.child.parent.parent).isSameAs(back).isNotSameAs(tree);
    assertThat(Value.of(tree).classes()).containsExactly(BranchCodec.class);
    assertThat(Value.fromBytes(Value.of(tree).toBytes())).hasToString("2");
  }

  @Test
  void aLargeImmutableValueIsNeitherDecodedNorEncodedAgain() {
    Table table = new Table(new ArrayList<>(), new HashMap<>());
    for (int i = 0; i < 1000; i++) {
      table.rows.add("row " + i);
      table.index.put("row " + i, i);
    }
    Value value = Value.of(table);
    Table given = (Table) value.get();
    Table stored = copy(table);

    assertThat(given.rows.get(7)).isSameAs(table.rows.get(7));
    assertThat(given).hasToString(stored.toString());
    assertThat(Value.of(given)).isSameAs(value);
    List<?> rows =
        (List<?>)
            Value.of(table.rows.stream().map(row -> new Table(List.of(row), Map.of())).toList())
                .get();
    Value known = Value.of(rows);
    assertThat(Value.of(List.of(DayOfWeek.MONDAY, known.get())))
        .isEqualTo(Value.of(List.of(DayOfWeek.MONDAY, new ArrayList<>(rows))));
    table.rows.clear();
    assertThat(given.rows).hasSize(1000);
  }
}
