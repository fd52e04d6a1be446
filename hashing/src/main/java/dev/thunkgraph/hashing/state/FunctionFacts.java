package dev.thunkgraph.hashing.state;

import dev.thunkgraph.hashing.effects.Effect;
import dev.thunkgraph.hashing.reach.FieldRoles.Role;
import dev.thunkgraph.hashing.reach.ReachableCode;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Answers an {@link ObjectHasher}'s questions about the function that uses the objects, such as
 * whether it reads a field. It records the answers, so that a cached hash can serve any other
 * function that gives the same ones.
 */
final class FunctionFacts {
  enum Topic {
    IS_PINNED,
    IS_VOUCHED_FOR,
    IS_IN_STATIC,
    IS_SHOWN_BY_VALUE,
    IS_OWN,
    IS_OWN_LOADER,
    IS_COMPARED,
    IS_READ,
    IS_CONSTANT,
    IS_FROZEN,
    IS_WRITTEN_OUTSIDE,
    CAN_GAIN_OTHER_ENTRIES,
    DEPENDS_ON_KEYS_ALONE,
    CAN_CHANGE_BACK,
    IS_LEVEL_READ,
    ROLE
  }

  /** It is no record, since a record's {@code hashCode} is slow to link. */
  static final class Question {
    private final Topic topic;

    /** A class, a loader, a field, or else the topic. */
    private final Object subject;

    private Question(Topic topic, Object subject) {
      this.topic = topic;
      this.subject = subject;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Question that && topic == that.topic && subject.equals(that.subject);
    }

    @Override
    public int hashCode() {
      return 31 * subject.hashCode() + topic.hashCode();
    }
  }

  static final class Answer {
    private final Question question;
    private final Object value;
    private long lastAsked;

    private Answer(Question question, Object value) {
      this.question = question;
      this.value = value;
    }
  }

  private final @Nullable ReachableCode reach;
  private final boolean isVouchedFor;
  private final @Nullable Field origin;
  private final Map<Question, Answer> answers = new LinkedHashMap<>();
  private long asked;

  /** {@code origin} is the static field that holds the objects, or null if they are captured. */
  FunctionFacts(Observations found, @Nullable Field origin) {
    this.reach = found.reach;
    this.isVouchedFor = found.isVouchedFor;
    this.origin = origin;
  }

  boolean isPinned() {
    return is(Topic.IS_PINNED);
  }

  boolean isVouchedFor() {
    return is(Topic.IS_VOUCHED_FOR);
  }

  boolean isInStatic() {
    return is(Topic.IS_IN_STATIC);
  }

  /** See {@link ReachableCode#isShownByValue}. */
  boolean isShownByValue() {
    return is(Topic.IS_SHOWN_BY_VALUE);
  }

  /** No class is, for a pinned function. */
  boolean isOwn(Class<?> type) {
    return type.getClassLoader() != null
        && !type.isArray()
        && (Boolean) ask(new Question(Topic.IS_OWN, type));
  }

  /** Whether the function compares instances of a class by reference. */
  boolean isCompared(Class<?> type) {
    return (type == Object.class || isOwn(type))
        && (Boolean) ask(new Question(Topic.IS_COMPARED, type));
  }

  /** Asks {@code FieldRoles}. */
  boolean is(Topic topic, Field field) {
    return (Boolean) ask(new Question(topic, field));
  }

  /** Whether a loader is that of the function, or a parent of that. */
  boolean isOwnLoader(ClassLoader loader) {
    return (Boolean) ask(new Question(Topic.IS_OWN_LOADER, loader));
  }

  Role roleOf(Field field) {
    return (Role) ask(new Question(Topic.ROLE, field));
  }

  /** What to give {@link #answersSince}. */
  long now() {
    return asked;
  }

  /** In the order in which they were first asked, since one answer decides what is asked next. */
  List<Answer> answersSince(long time) {
    List<Answer> recent = new ArrayList<>();
    for (Answer answer : answers.values()) {
      if (answer.lastAsked > time) {
        recent.add(answer);
      }
    }
    return recent;
  }

  boolean agreesWith(List<Answer> others) {
    for (Answer other : others) {
      if (!other.value.equals(ask(other.question))) {
        return false;
      }
    }
    return true;
  }

  private boolean is(Topic topic) {
    return (Boolean) ask(new Question(topic, topic));
  }

  private Object ask(Question question) {
    Answer answer = answers.get(question);
    if (answer == null) {
      answer = new Answer(question, answerTo(question));
      answers.put(question, answer);
    }
    answer.lastAsked = ++asked;
    return answer.value;
  }

  private Object answerTo(Question question) {
    return switch (question.topic) {
      case IS_PINNED -> reach == null;
      case IS_VOUCHED_FOR -> isVouchedFor;
      case IS_IN_STATIC -> origin != null;
      case IS_OWN -> reach != null && reach.isOwn((Class<?>) question.subject);
      case IS_COMPARED ->
          reach != null && reach.behaviour.comparesByReference((Class<?>) question.subject);
      case IS_OWN_LOADER -> reach != null && delegatesTo(reach.own.function, question.subject);
      case IS_SHOWN_BY_VALUE ->
          origin != null && (Boolean) aboutField(new Question(question.topic, origin));
      default -> aboutField(question);
    };
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean delegatesTo(Class<?> type, Object loader) {
    ClassLoader at = type.getClassLoader();
    while (at != null && at != loader) {
      at = at.getParent();
    }
    return at != null;
  }

  private Object aboutField(Question question) {
    if (reach == null) {
      return false;
    }
    Object answer = reach.answers.get(question);
    if (answer == null) {
      Field field = (Field) question.subject;
      answer =
          switch (question.topic) {
            case IS_SHOWN_BY_VALUE -> reach.isShownByValue(field);
            case IS_READ -> reach.roles.isRead(field);
            case IS_CONSTANT -> reach.roles.isConstant(field);
            case IS_FROZEN -> reach.roles.isFrozen(field);
            case IS_WRITTEN_OUTSIDE -> reach.roles.isWrittenOutside(field, true);
            case CAN_GAIN_OTHER_ENTRIES -> reach.roles.canGainOtherEntries(field);
            case DEPENDS_ON_KEYS_ALONE -> reach.roles.dependsOnKeysAlone(field);
            case CAN_CHANGE_BACK -> reach.roles.canChangeBack(field);
            case IS_LEVEL_READ ->
                reach.behaviour.findings.of(Effect.LOG_LEVEL).contains(field.getName());
            default -> reach.roles.of(field);
          };
      reach.answers.put(question, answer);
    }
    return answer;
  }
}
