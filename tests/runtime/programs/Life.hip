// What applications do over a run: repeat, vary, fork, reset, and leave.

#include "tests/runtime/programs/Work.h"
#include <csignal>
#include <sys/wait.h>
#include <thread>

KERNEL(work)

static int number(size_t Index, int Default) {
  return Index < Words.size() ? std::stoi(Words[Index]) : Default;
}

static void repeat(Job &J, int Times, hipStream_t On = nullptr) {
  for (int I = 0; I < Times; ++I)
    J.launch(work, On);
  J.check(On);
}

/// Gets hot, lets the compile end, and goes on in small batches.
static void steady() {
  Job J;
  repeat(J, number(0, 100));
  waitForHone();
  for (int Left = number(1, 100); Left > 0; Left -= 10) {
    repeat(J, 10);
    usleep(2000);
  }
}

static void untilKilled() {
  steady();
  sleep(2);
  std::puts("waiting");
  std::fflush(stdout);
  while (true)
    pause();
}

static void fewLong() {
  Job J;
  J.Count = Job::Capacity;
  J.Width = 40;
  repeat(J, 3);
  usleep(200'000);
  waitForHone();
  repeat(J, 2);
}

/// The named thing changes with every launch.
static void changing() {
  const std::map<std::string, std::function<void(Job &, int)>> Changes = {
      {"bound", [](Job &J, int I) { J.Width = 1 + I % 13; }},
      {"index", [](Job &J, int I) { J.Step = I; }},
      {"grid", [](Job &J, int I) { J.Count = 1 + I * 61 % 300; }},
      {"shapes", [](Job &J, int I) { J.Width = I % 2 ? 3 : 8, J.Step = I; }},
      {"sweep",
       [](Job &J, int I) { J.Block = 64 << I / 15, J.Width = 1 << I / 3 % 5; }},
      {"twice", [](Job &J, int I) { J.Width = 1 + I / 2; }},
      {"at-first", [](Job &J, int I) { J.Width = I < 40 ? 1 + I % 13 : 5; }}};
  Job J;
  J.Count = 64;
  for (int I = 0; I < number(1, 0); ++I) {
    Changes.at(Words.at(0))(J, I);
    J.launch(work);
    if (I % 50 == 49) {
      J.check();
      waitForHone();
    }
  }
}

static void threads() {
  std::vector<std::thread> All;
  // Whether a pointer is also the end of another buffer is a fact, and would
  // cost a third variant if it held for only some threads. Now it holds for
  // none.
  Job Jobs[16];
  for (Job &J : Jobs) {
    J.In += 4;
    J.Out += 4;
    J.Input.erase(J.Input.begin(), J.Input.begin() + 4);
  }
  pthread_barrier_t Together;
  pthread_barrier_init(&Together, nullptr, 16);
  for (int T = 0; T < 16; ++T)
    All.emplace_back([T, &Jobs, &Together] {
      Job &J = Jobs[T];
      J.Width = 4 + T % 2;
      pthread_barrier_wait(&Together);
      repeat(J, 6, hipStreamPerThread);
      waitForHone();
      repeat(J, 6, hipStreamPerThread);
      // HIP 6.3 frees the stream of a thread that exits, under another's copy.
      pthread_barrier_wait(&Together);
    });
  for (std::thread &One : All)
    One.join();
}

/// Returns some microseconds into a compile.
static void startCompile(Job &J) {
  repeat(J, 40);
  usleep(number(0, 0));
}

static void leave() {
  Job J;
  startCompile(J);
}

static void forkChildren() {
  Job J;
  // HIP's exit handlers may not survive a fork. This one comes after Hone's.
  static const pid_t Parent = getpid();
  atexit([] {
    if (getpid() != Parent)
      _exit(0);
  });
  startCompile(J);
  pid_t Child = fork();
  if (Child == 0) {
    waitForHone();
    exit(0);
  }
  int Status;
  REQUIRE(waitpid(Child, &Status, 0) == Child && Status == 0);
  waitForHone();
  repeat(J, 10);
}

static void reset() {
  for (int Round = 0; Round < 3; ++Round) {
    Job J;
    startCompile(J);
    if (Round)
      waitForHone();
    for (int I = 0; I < 5; ++I)
      J.launch(work);
    J.check();
    HIP(hipDeviceReset());
  }
}

/// Exits, resets the device or frees its buffers, some microseconds after the
/// launch that a check was queued with.
static void inCheck() {
  for (int Round = 0; Round < 2; ++Round) {
    Job J;
    J.Width = 40 + Round;
    repeat(J, 40);
    waitForHone();
    J.launch(work);
    usleep(number(0, 0));
    if (Words.at(1) == "exit")
      return;
    HIP(Words[1] == "reset" ? hipDeviceReset() : hipFree(J.Out));
  }
  Job Last;
  repeat(Last, 2);
}

struct Library {
  explicit Library(const std::string &Path)
      : Handle(dlopen(Path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    REQUIRE(Handle != nullptr);
  }
  ~Library() { dlclose(Handle); }
  void run(Job &J, int Raised, int Launches) const {
    reinterpret_cast<void (*)(Job &, int, int)>(dlsym(Handle, "runPart"))(
        J, Raised, Launches);
  }
  void *Handle;
};

/// Closes a library during its compile, and opens it again.
static void reopen() {
  Job J;
  for (int Round = 0; Round < 3; ++Round) {
    Library Part(Words.at(1));
    Part.run(J, 0, 40);
    usleep(number(0, 0));
    if (Round)
      waitForHone();
    Part.run(J, 1, 4);
  }
}

static Job *LaunchedOnLoad;

extern "C" void onPartLoad() {
  if (LaunchedOnLoad)
    LaunchedOnLoad->launch(work);
}

/// The first launch is made while the dynamic loader holds its lock. To wait
/// for it there would deadlock HIP itself.
static void duringLoad() {
  Job J;
  LaunchedOnLoad = &J;
  Library Part(Words.at(0));
  J.check();
  repeat(J, 1);
}

/// Libraries whose kernels and variables share their names, on every device.
static void namesakes() {
  Library First(Words.at(0)), Second(Words.at(1));
  int Devices;
  HIP(hipGetDeviceCount(&Devices));
  for (int Round = 0; Round < 2; ++Round)
    for (int Device = 0; Device < Devices; ++Device) {
      HIP(hipSetDevice(Device));
      Job J;
      for (const Library *Part : {&First, &Second})
        reinterpret_cast<void (*)()>(dlsym(Part->Handle, "touchPart"))();
      First.run(J, Round + Round * Device, 1);
      Second.run(J, Round, 1);
      if (Device && !Round)
        First.run(J, 1, 1);
    }
}

/// As a rank would, on the device that its number picks.
static void rank() {
  const char *Rank = getenv("PMI_RANK");
  Rank = Rank ? Rank : getenv("OMPI_COMM_WORLD_RANK");
  int Devices;
  HIP(hipGetDeviceCount(&Devices));
  HIP(hipSetDevice(std::atoi(Rank ? Rank : "0") % Devices));
  Job J;
  for (int Width : {3, 4}) {
    J.Width = Width;
    repeat(J, 2);
  }
}

/// Hone leaves rand(), signal handlers and the working directory as they were.
static void bystander() {
  Job J;
  repeat(J, 1);
  srand(1);
  int Expected = rand();
  srand(1);
  REQUIRE(chdir("/") == 0);
  J.Width = 6;
  repeat(J, 40);
  waitForHone();
  REQUIRE(rand() == Expected);
  // From HIP 7 on, an error stays until it is asked for.
  REQUIRE(hipSetDevice(-1) == hipErrorInvalidDevice);
  J.launch(work);
  REQUIRE(hipGetLastError() ==
          (HIP_VERSION_MAJOR >= 7 ? hipErrorInvalidDevice : hipSuccess));
  for (int Signal : {SIGINT, SIGTERM, SIGSEGV, SIGCHLD}) {
    struct sigaction Now;
    sigaction(Signal, nullptr, &Now);
    REQUIRE(Now.sa_handler == SIG_DFL || Now.sa_handler == SIG_IGN);
  }
}

int main(int Count, char **Given) {
  return runScenario(Count, Given,
                     {{"steady", steady},
                      {"until-killed", untilKilled},
                      {"few-long", fewLong},
                      {"changing", changing},
                      {"threads", threads},
                      {"exit", leave},
                      {"fork", forkChildren},
                      {"reset", reset},
                      {"in-check", inCheck},
                      {"reopen", reopen},
                      {"during-load", duringLoad},
                      {"namesakes", namesakes},
                      {"rank", rank},
                      {"free", [] { HIP(hipFree(Job().In)); }},
                      {"bystander", bystander}});
}
