package dev.thunkgraph.cluster.ignite;

import java.util.Collection;
import org.apache.ignite.spi.IgniteSpiMultipleInstancesSupport;
import org.apache.ignite.spi.collision.CollisionContext;
import org.apache.ignite.spi.collision.CollisionJobContext;
import org.apache.ignite.spi.collision.jobstealing.JobStealingCollisionSpi;

/**
 * Ignite's queue of the jobs that wait at a worker, from which idle workers steal. A short job at
 * its head starts before a slot is free, so that its code, claim and inputs are ready when one is.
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
          || !IgniteJobs.isShort(waiting.getJob())) {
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
