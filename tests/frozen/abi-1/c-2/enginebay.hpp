// The bookkeeping that every adapter for Engine Bay repeats, in C++17. SPDX-License-Identifier: MIT OR Apache-2.0
//
// Derive a class from enginebay::Engine, and name it in ENGINEBAY_PLUGIN. The rest are tools to use or to leave:
//
//   Table          finds your records by the host's ids
//   may_meet       applies categories, masks and groups; JoinedBodies does the same for a joint's `collide`
//   Touches        turns a library's begin and end callbacks into the host's touches
//   coordinate     measures a joint; stiffness turns its spring's frequency into newtons a metre
//   Description    collects claims and settings
//
// enginebay.h gives the meaning of every field. Nothing here is part of the ABI.

#ifndef ENGINEBAY_HPP
#define ENGINEBAY_HPP

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "enginebay.h"

inline EbVec2 operator+(EbVec2 a, EbVec2 b) { return {a.x + b.x, a.y + b.y}; }
inline EbVec2 operator-(EbVec2 a, EbVec2 b) { return {a.x - b.x, a.y - b.y}; }
inline EbVec2 operator-(EbVec2 v) { return {-v.x, -v.y}; }
inline EbVec2 operator*(float factor, EbVec2 v) { return {factor * v.x, factor * v.y}; }

namespace enginebay {

// ---- Errors ----

// Throw this to fail a call with a status of your choice. Any other exception counts as a crash.
struct Error : std::runtime_error {
    EbStatus status;
    explicit Error(const std::string &message, EbStatus kind = EbStatus_ERROR) : runtime_error(message), status(kind) {}
};

// ---- Slices and ids ----

template <class Item> struct Span {
    const Item *items;
    size_t count;
    const Item *begin() const { return items; }
    const Item *end() const { return items + count; }
};

// Lets a `for` loop run over any EbSlice.
template <class Slice> auto each(const Slice &slice) {
    return Span<std::decay_t<decltype(*slice.items)>>{slice.items, slice.count};
}

template <class Id> bool same(Id a, Id b) { return a.index == b.index && a.generation == b.generation; }

// Whether a joint's end is the fixed world.
inline bool is_world(EbBodyId id) { return id.generation == 0; }

// One number for two indices, whichever comes first.
inline uint64_t pair_key(uint32_t a, uint32_t b) { return uint64_t{std::min(a, b)} << 32 | std::max(a, b); }

// A record for each living body, shape or joint. `add` may move the others, so give a library the id's `index` as
// its user data, and not a pointer to the record.
template <class Id, class Record> class Table {
  public:
    Record &add(Id id, Record record) {
        if (id.index >= slots.size()) slots.resize(size_t{id.index} + 1);
        slots[id.index].generation = id.generation;
        return slots[id.index].record.emplace(std::move(record));
    }

    // Takes a record out.
    Record remove(Id id) {
        Record record = std::move((*this)[id]);
        slots[id.index].record.reset();
        return record;
    }

    // Null if the id is not alive.
    Record *find(Id id) {
        bool is_alive =
            id.index < slots.size() && slots[id.index].generation == id.generation && slots[id.index].record;
        return is_alive ? &*slots[id.index].record : nullptr;
    }

    // Throws if the id is not alive.
    Record &operator[](Id id) {
        if (Record *record = find(id)) return *record;
        throw Error("nothing has the id " + std::to_string(id.index) + ":" + std::to_string(id.generation));
    }

    // Unchecked, for the index of a living record that comes back in a library's callback.
    Record &at(size_t index) { return *slots[index].record; }

    // Visits the records in the order of their indices, which is the same in every run.
    template <class Visit> void for_each(Visit visit) {
        for (Slot &slot : slots) {
            if (slot.record) visit(*slot.record);
        }
    }

  private:
    struct Slot {
        uint32_t generation = 0;
        std::optional<Record> record;
    };
    std::vector<Slot> slots;
};

// ---- Filters and materials ----

// Whether two shapes' filters let them meet. It reads all 32 bits, which many libraries' own filters do not.
inline bool may_meet(const EbSurface &a, const EbSurface &b) {
    return (a.category & b.mask) && (b.category & a.mask) && !(a.group && a.group == b.group);
}

// The pairs of bodies that a joint keeps from colliding, for a library whose joints have no such flag.
class JoinedBodies {
  public:
    void add(const EbJointDef &joint) {
        if (!joint.collide && !is_world(joint.a)) counts[pair_key(joint.a.index, joint.b.index)]++;
    }

    void remove(const EbJointDef &joint) {
        uint64_t key = pair_key(joint.a.index, joint.b.index);
        if (!joint.collide && !is_world(joint.a) && --counts.at(key) == 0) counts.erase(key);
    }

    bool may_meet(EbBodyId a, EbBodyId b) const { return !counts.count(pair_key(a.index, b.index)); }

  private:
    std::unordered_map<uint64_t, uint32_t> counts;
};

inline float mixed_friction(const EbSurface &a, const EbSurface &b) { return std::sqrt(a.friction * b.friction); }
inline float mixed_restitution(const EbSurface &a, const EbSurface &b) {
    return std::max(a.restitution, b.restitution);
}

// What to give a library that divides a velocity by 1 + c h in a step of h seconds, so that it decays as the host asks.
inline float implicit_damping(float damping, float h) {
    const float greatest_exponent = 50; // Already a dead stop, and far from overflow.
    return std::expm1(std::min(damping * h, greatest_exponent)) / h;
}

// ---- Touches ----

// Counts a library's contacts for each pair of the host's shapes. So a shape may be made of several of the library's,
// and a contact that is destroyed and made again within a step is no event.
class Touches {
  public:
    void begin(EbShapeId a, EbShapeId b) {
        if (!is_wanted) return;
        auto [pair, is_new] = counts.try_emplace(pair_key(a.index, b.index), 0);
        pair->second++;
        if (is_new) events.push_back({a, b, EbFlag_ON});
    }

    // Ignores a pair that has not begun.
    void end(EbShapeId a, EbShapeId b) {
        auto pair = counts.find(pair_key(a.index, b.index));
        if (pair != counts.end() && pair->second > 0 && --pair->second == 0) parted.push_back({a, b, EbFlag_OFF});
    }

  private:
    friend class Engine;

    // Makes events of the ends that no new beginning has cancelled.
    void settle() {
        for (const EbTouch &touch : parted) {
            auto pair = counts.find(pair_key(touch.a.index, touch.b.index));
            if (pair == counts.end() || pair->second > 0) continue;
            counts.erase(pair);
            events.push_back(touch);
        }
        parted.clear();
    }

    bool is_wanted = false;
    std::unordered_map<uint64_t, uint32_t> counts;
    std::vector<EbTouch> parted, events;
};

// ---- Joints ----

constexpr float TURN = 6.28318530718f;

inline float dot(EbVec2 a, EbVec2 b) { return a.x * b.x + a.y * b.y; }
inline float cross(EbVec2 a, EbVec2 b) { return a.x * b.y - a.y * b.x; }
inline float length(EbVec2 v) { return std::sqrt(dot(v, v)); }

inline EbVec2 rotated(EbVec2 v, float angle) {
    float c = std::cos(angle), s = std::sin(angle);
    return {c * v.x - s * v.y, s * v.x + c * v.y};
}

// A body, as a joint sees it. All zeros is the fixed world.
struct Rigid {
    EbVec2 position;
    float angle;
    // Zero unless the body is dynamic. The second is also zero for a fixed rotation.
    float inverse_mass, inverse_inertia;
};

inline Rigid rigid(EbVec2 position, float angle, const EbBodyProperties &body) {
    if (body.kind != EbBodyKind_DYNAMIC) return {position, angle, 0, 0};
    return {position, angle, 1 / body.mass, body.fixed_rotation ? 0 : 1 / body.inertia};
}

// How fast a coordinate grows with one body's velocity and spin: its part of the Jacobian.
struct Gradient {
    EbVec2 linear;
    float angular;

    float rate(EbVec2 velocity, float spin) const { return dot(linear, velocity) + angular * spin; }

    // The rate that a unit impulse along the coordinate gives it through that body.
    float mobility(const Rigid &body) const { return rate(body.inverse_mass * linear, body.inverse_inertia * angular); }
};

struct Coordinate {
    // Metres or radians.
    float value;
    Gradient a, b;
};

// The angle of a joint of any kind.
inline Coordinate joint_angle(const EbJointDef &joint, const Rigid &a, const Rigid &b) {
    return {(b.angle - a.angle) + (joint.frame_b.angle - joint.frame_a.angle), {{0, 0}, -1}, {{0, 0}, 1}};
}

// What a joint's limit and spring act on: a distance, the way along an axis, or an angle.
inline Coordinate coordinate(const EbJointDef &joint, const Rigid &a, const Rigid &b) {
    bool has_axis = joint.kind == EbJointKind_PRISMATIC || joint.kind == EbJointKind_WHEEL;
    if (!has_axis && joint.kind != EbJointKind_DISTANCE) return joint_angle(joint, a, b);
    EbVec2 arm_b = rotated(joint.frame_b.anchor, b.angle), arm_a = (b.position - a.position) + arm_b;
    EbVec2 span = arm_a - rotated(joint.frame_a.anchor, a.angle);
    bool has_direction = !has_axis && length(span) > 0;
    EbVec2 along = has_direction ? (1 / length(span)) * span : rotated({1, 0}, a.angle + joint.frame_a.angle);
    return {dot(span, along), {-along, -cross(arm_a, along)}, {along, cross(arm_b, along)}};
}

struct Stiffness {
    // Newtons a metre, or newton-metres a radian.
    float stiffness;
    // The same for each metre or radian a second.
    float damping;
};

// A joint's spring at this pose, or zeros if it has none. Take it again when a body's properties change.
inline Stiffness stiffness(const EbJointDef &joint, const Rigid &a, const Rigid &b) {
    if (!joint.spring.enabled) return {0, 0};
    Coordinate along = coordinate(joint, a, b);
    float mobility = along.a.mobility(a) + along.b.mobility(b), omega = TURN * joint.spring.hz;
    if (mobility == 0) return {0, 0};
    return {omega * omega / mobility, 2 * omega * joint.spring.damping / mobility};
}

// Whether a distance joint is held at its length.
inline bool is_rod(const EbJointDef &joint) {
    return !joint.limit.enabled && !joint.spring.enabled && !joint.motor.enabled;
}

// ---- The description ----

// Who an engine is and what it can do. Its texts are not copied, so give it literals or statics.
class Description {
  public:
    Description(const char *name, const char *version, const char *summary)
        : head{name, version, summary, {}, {}, {}} {}

    void native(const char *feature, const char *term) { claims.push_back({feature, EbSupport_NATIVE, term, nullptr}); }

    void approximated(const char *feature, const char *term, const char *note) {
        claims.push_back({feature, EbSupport_APPROXIMATED, term, note});
    }

    // Says why a feature is missing. One that is not named at all is absent too.
    void absent(const char *feature, const char *note) { claims.push_back({feature, EbSupport_ABSENT, "", note}); }

    // The engine's word for "world", "body", "step" and the like. For "effort", it is the name of a setting.
    void term(const char *name, const char *word) { concepts.push_back({name, word}); }

    void integer(const char *name, int standard, int min, int max, const char *help) {
        settings.push_back({name, help, EbSettingKind_INTEGER, double(standard), double(min), double(max), {}});
    }

    void real(const char *name, double standard, double min, double max, const char *help) {
        settings.push_back({name, help, EbSettingKind_REAL, standard, min, max, {}});
    }

    // The first word is the default. The setting's value is the index of the chosen one.
    void choice(const char *name, std::initializer_list<const char *> words, const char *help) {
        const auto &kept = *choices.emplace_back(std::make_shared<std::vector<const char *>>(words));
        settings.push_back(
            {name, help, EbSettingKind_CHOICE, 0, 0, double(kept.size() - 1), {kept.data(), kept.size()}});
    }

    // It points into this object.
    EbDescription raw() const {
        EbDescription whole = head;
        whole.claims = {claims.data(), claims.size()};
        whole.concepts = {concepts.data(), concepts.size()};
        whole.settings = {settings.data(), settings.size()};
        return whole;
    }

  private:
    EbDescription head;
    std::vector<EbClaim> claims;
    std::vector<EbConcept> concepts;
    std::vector<EbSetting> settings;
    std::vector<std::shared_ptr<std::vector<const char *>>> choices;
};

// What an engine's constructor gets. It is valid during that call only.
struct Config {
    const EbConfig &raw;
    EbSlice_Setting settings;

    // The value of one of the description's settings.
    double operator[](const char *name) const {
        for (size_t k = 0; k < settings.count && k < raw.settings.count; k++) {
            if (std::strcmp(settings.items[k].name, name) == 0) return raw.settings.items[k];
        }
        throw Error(std::string("there is no setting `") + name + "`");
    }
};

// ---- The engine ----

// What a step reports, apart from its touches. It starts empty.
struct Output {
    std::vector<EbBodyState> bodies;
    std::vector<EbContactPoint> contacts;
    std::vector<EbJointReaction> reactions;
};

// The base of an adapter. A derived class also has `static Description describe()`, and a constructor that takes a
// `const Config &`. Its destructor is the teardown. Any of its functions may throw.
class Engine {
  public:
    Engine() = default;
    Engine(const Engine &) = delete;
    Engine &operator=(const Engine &) = delete;
    virtual ~Engine() = default;

    // A batch is these calls, in this order. An engine that claims no joints needs none of theirs.
    virtual void set_world(const EbWorldSettings &world) = 0;
    virtual void remove_joint(EbJointId) { throw lacks_joints(); }
    virtual void remove_body(EbBodyId id) = 0;
    virtual void add_body(const EbBodyDef &body, Span<EbShapeDef> shapes) = 0;
    virtual void change_body(const EbBodyChange &change) = 0;
    virtual void change_shape(const EbShapeChange &change) = 0;
    virtual void add_joint(const EbJointDef &) { throw lacks_joints(); }
    virtual void change_joint(const EbJointDef &) { throw lacks_joints(); }
    // For work that must see all the changes above.
    virtual void finish_changes() {}
    virtual void apply_impulse(const EbPush &push) = 0;
    virtual void apply_force(const EbPush &push) = 0;

    virtual void step(const EbStepRequest &request, Output &output) = 0;

    // Overriding one of these, in public, offers its extension to the host.
    virtual void grab(const EbGrab *) {}
    virtual void statistics(std::vector<EbStatistic> &) {}
    virtual void broad_phase(const EbArea &, std::vector<EbArea> &) {}

    // Hide this to offer the tables of other extensions. The handle that their functions get is an `Engine *`.
    static const void *other_extension(const char *) { return nullptr; }

    // Tell this of each contact that begins or ends, those of a removed or disabled body included.
    Touches touches;

    // Tells the user something with the next step's output. The host shows each text once.
    void notify(const std::string &line) {
        if (std::find(notices.begin(), notices.end(), line) == notices.end()) notices.push_back(line);
    }

    // The supplement that the present batch has for a shape or a joint, or zeros.
    EbSurfaceSupplement supplement(EbShapeId id) const { return look_up(surface_supplements, id); }
    EbJointSupplement supplement(EbJointId id) const { return look_up(joint_supplements, id); }

  private:
    template <class> friend struct Plugin;

    static Error lacks_joints() { return Error("this engine has no joints", EbStatus_UNSUPPORTED); }

    template <class Item, class Id> static Item look_up(const std::vector<Item> &items, Id id) {
        auto precedes = [](const Item &item, Id sought) { return item.id.index < sought.index; };
        auto found = std::lower_bound(items.begin(), items.end(), id, precedes);
        if (found != items.end() && same(found->id, id)) return *found;
        Item zeros{};
        zeros.id = id;
        return zeros;
    }

    void run_batch(const EbBatch &batch) {
        touches.is_wanted = batch.world.touches;
        set_world(batch.world);
        for (EbJointId id : each(batch.removed_joints)) remove_joint(id);
        for (EbBodyId id : each(batch.removed_bodies)) remove_body(id);
        // A touch of a body that returns, or whose indices are used again, must begin anew.
        touches.settle();
        for (auto &body : each(batch.added_bodies))
            add_body(body, {batch.shapes.items + body.first_shape, body.shape_count});
        for (auto &change : each(batch.changed_bodies)) change_body(change);
        for (auto &change : each(batch.changed_shapes)) change_shape(change);
        for (auto &joint : each(batch.added_joints)) add_joint(joint);
        for (auto &joint : each(batch.changed_joints)) change_joint(joint);
        finish_changes();
        for (auto &push : each(batch.impulses)) apply_impulse(push);
        for (auto &push : each(batch.forces)) apply_force(push);
        surface_supplements.clear();
        joint_supplements.clear();
    }

    EbOutput run_step(const EbStepRequest &request) {
        auto &[bodies, contacts, reactions] = last_output;
        bodies.clear(), contacts.clear(), reactions.clear(), last_touches.clear(), last_notice.clear();
        step(request, last_output);
        touches.settle();
        last_touches.swap(touches.events);
        for (const std::string &line : notices) last_notice += (last_notice.empty() ? "" : "\n") + line;
        notices.clear();
        return {{bodies.data(), bodies.size()},
                {last_touches.data(), last_touches.size()},
                {contacts.data(), contacts.size()},
                {reactions.data(), reactions.size()},
                last_notice.empty() ? nullptr : last_notice.c_str()};
    }

    std::vector<EbSurfaceSupplement> surface_supplements;
    std::vector<EbJointSupplement> joint_supplements;
    std::vector<std::string> notices;
    // What the host reads after a call returns.
    Output last_output;
    std::vector<EbTouch> last_touches;
    std::string last_notice;
    std::vector<EbStatistic> last_statistics;
    std::vector<EbArea> last_cells;
};

// The C table of an engine. No exception gets past it.
template <class Adapter> struct Plugin {
    static const EbPluginTable *table() {
        static const EbPluginTable functions = {
            EB_ABI_VERSION, sizeof(EbPluginTable), describe, create, apply, step, destroy, extension};
        return &functions;
    }

  private:
    template <class Work> static EbStatus guard(const char **message, Work work) noexcept {
        // An array, since a string could fail to allocate, and its destructor would keep the library from unloading.
        static thread_local char reason[1024];
        auto fail = [&](EbStatus status, const char *text) {
            size_t size = std::min(std::strlen(text), sizeof reason - 1);
            while (size > 0 && (text[size] & 0xC0) == 0x80) size--; // A cut must not split a character.
            std::memcpy(reason, text, size);
            reason[size] = 0;
            *message = reason;
            return status;
        };
        try {
            work();
            return EbStatus_OK;
        } catch (const Error &error) {
            return fail(error.status, error.what());
        } catch (const std::bad_alloc &) {
            return fail(EbStatus_ERROR, "out of memory");
        } catch (const std::exception &error) {
            return fail(EbStatus_CRASHED, error.what());
        } catch (...) {
            return fail(EbStatus_CRASHED, "an exception that is no std::exception");
        }
    }

    static Engine &of(void *engine) { return *static_cast<Engine *>(engine); }

    static EbDescription description() {
        static const Description kept = Adapter::describe();
        return kept.raw();
    }

    static EbStatus describe(EbDescription *result, const char **message) {
        return guard(message, [&] { *result = description(); });
    }

    static EbStatus create(const EbConfig *config, void **engine, const char **message) {
        return guard(message,
                     [&] { *engine = static_cast<Engine *>(new Adapter(Config{*config, description().settings})); });
    }

    static EbStatus apply(void *engine, const EbBatch *batch, const char **message) {
        return guard(message, [&] { of(engine).run_batch(*batch); });
    }

    static EbStatus step(void *engine, const EbStepRequest *request, EbOutput *output, const char **message) {
        return guard(message, [&] { *output = of(engine).run_step(*request); });
    }

    static EbStatus destroy(void *engine, const char **message) {
        return guard(message, [&] { delete &of(engine); });
    }

    static EbStatus supplement(void *engine, const EbSupplement *more, const char **message) {
        return guard(message, [&] {
            of(engine).surface_supplements.assign(each(more->surfaces).begin(), each(more->surfaces).end());
            of(engine).joint_supplements.assign(each(more->joints).begin(), each(more->joints).end());
        });
    }

    static EbStatus grab(void *engine, const EbGrab *held, const char **message) {
        return guard(message, [&] { of(engine).grab(held); });
    }

    static EbStatus statistics(void *engine, EbSlice_Statistic *result, const char **message) {
        return guard(message, [&] {
            auto &figures = of(engine).last_statistics;
            figures.clear();
            of(engine).statistics(figures);
            *result = {figures.data(), figures.size()};
        });
    }

    static EbStatus cells(void *engine, const EbArea *view, EbSlice_Area *result, const char **message) {
        return guard(message, [&] {
            auto &areas = of(engine).last_cells;
            areas.clear();
            of(engine).broad_phase(*view, areas);
            *result = {areas.data(), std::min(areas.size(), size_t{EB_MAX_CELLS})};
        });
    }

    // A pointer to a member function has the type of the class that declares it.
    template <class Owner, class Function> static bool is_overridden(Function Owner::*) {
        return !std::is_same_v<Owner, Engine>;
    }

    static const void *extension(const char *name) {
        static const EbSupplementTable supplement_table = {supplement};
        static const EbGrabTable grab_table = {grab};
        static const EbStatisticsTable statistics_table = {statistics};
        static const EbBroadPhaseTable broad_phase_table = {cells};
        auto is = [&](const char *other) { return std::strcmp(name, other) == 0; };
        if (is(EB_EXTENSION_SUPPLEMENT_1)) return &supplement_table;
        if (is(EB_EXTENSION_GRAB_1) && is_overridden(&Adapter::grab)) return &grab_table;
        if (is(EB_EXTENSION_STATISTICS_1) && is_overridden(&Adapter::statistics)) return &statistics_table;
        if (is(EB_EXTENSION_BROADPHASE_1) && is_overridden(&Adapter::broad_phase)) return &broad_phase_table;
        return Adapter::other_extension(name);
    }
};

} // namespace enginebay

// Defines the function that a plugin exports. Use it once, outside any namespace.
#define ENGINEBAY_PLUGIN(Adapter)                                            \
    extern "C" EB_EXPORT const EbPluginTable *enginebay_plugin_entry(void) { \
        return enginebay::Plugin<Adapter>::table();                          \
    }

#endif
