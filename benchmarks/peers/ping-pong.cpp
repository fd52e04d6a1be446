// ReactorPrograms.pingPong on reactor-cpp, with one worker. Arguments: the rounds of a game, and the games.
// Prints the nanoseconds and the rounds of each game.
#include <chrono>
#include <iostream>
#include <string>

#include "reactor-cpp/reactor-cpp.hh"

using namespace reactor;

class Ping : public Reactor {
  StartupTrigger startup_{"startup", this};
  LogicalAction<void> serve_{"serve", this};
  long left_;
  Reaction send_{"send", 1, this, [this] { out.set(left_--); }};
  Reaction receive_{"receive", 2, this, [this] {
                      played++;
                      if (left_ > 0) serve_.schedule();
                    }};

public:
  Input<long> in{"in", this};
  Output<long> out{"out", this};
  long played = 0;

  Ping(Environment* environment, long rounds) : Reactor("ping", environment), left_(rounds) {}

  void assemble() override {
    send_.declare_trigger(&startup_);
    send_.declare_trigger(&serve_);
    send_.declare_antidependency(&out);
    receive_.declare_trigger(&in);
    receive_.declare_schedulable_action(&serve_);
  }
};

class Pong : public Reactor {
  Reaction echo_{"echo", 1, this, [this] { out.set(in.get()); }};

public:
  Input<long> in{"in", this};
  Output<long> out{"out", this};

  explicit Pong(Environment* environment) : Reactor("pong", environment) {}

  void assemble() override {
    echo_.declare_trigger(&in);
    echo_.declare_antidependency(&out);
  }
};

int main(int, char** arguments) {
  for (int game = std::stoi(arguments[2]); game > 0; game--) {
    auto start = std::chrono::steady_clock::now();
    Environment environment{1, true};
    Ping ping{&environment, std::stol(arguments[1])};
    Pong pong{&environment};
    environment.draw_connection(ping.out, pong.in, ConnectionProperties{});
    environment.draw_connection(pong.out, ping.in, ConnectionProperties{});
    environment.assemble();
    environment.startup().join();
    std::chrono::nanoseconds time = std::chrono::steady_clock::now() - start;
    std::cout << time.count() << ' ' << ping.played << '\n';
  }
}
