package dev.thunkgraph.cluster;

import java.util.Collection;
import org.apache.ignite.spi.IgniteSpiMultipleInstancesSupport;
import org.apache.ignite.spi.collision.CollisionContext;
import org.apache.ignite.spi.collision.CollisionJobContext;
import org.apache.ignite.spi.collision.jobstealing.JobStealingCollisionSpi;

/**
 * The jobs that wait at a worker, where others can steal them. A short one at their head is started
 * before it has one of the {@link Slots}, so that it has its code, claim and inputs when it does.
 */
@IgniteSpiMultipleInstancesSupport(true)
final class JobQueue extends JobStealingCollisionSpi {
  static final int STARTED_FOR_A_SLOT = 2;

  /** A submitter has no slots. */
  JobQueue(int slots) {
    setActiveJobsThreshold(slots);
    setWaitJobsThreshold(0);
    setStealingEnabled(slots > 0);
  }

  @Override
  public void onCollision(CollisionContext context) {
    Collection<CollisionJobContext> started = context.activeJobs();
    for (CollisionJobContext waiting : context.waitingJobs()) {
      if (started.size() >= STARTED_FOR_A_SLOT * getActiveJobsThreshold()
          || !Jobs.isShort(waiting.getJob())) {
        break;
      }
      // Ignite holds this lock while it gives a job to a thief.
      synchronized (waiting.getJobContext()) {
        waiting.activate();
      }
    }
    super.onCollision(context);
  }
}
