//! The things that a scene may need and an engine may have.

macro_rules! features {
    (
        structures { $($structure:ident $structure_name:literal $structure_meaning:literal,)* }
        refinements { $($refinement:ident $refinement_name:literal $refinement_meaning:literal,)* }
    ) => {
        /// Something that an engine may lack. Every engine has the rest: static and dynamic bodies, gravity,
        /// pushes, and adding, changing, disabling and removing at any tick.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Feature {
            $(#[doc = $structure_meaning] $structure,)*
            $(#[doc = $refinement_meaning] $refinement,)*
        }

        impl Feature {
            /// Every feature, in the order that tables show them.
            pub const ALL: &[Feature] = &[$(Feature::$structure,)* $(Feature::$refinement,)*];

            /// The name that crosses the ABI and that users see.
            pub fn name(self) -> &'static str {
                match self {
                    $(Feature::$structure => $structure_name,)*
                    $(Feature::$refinement => $refinement_name,)*
                }
            }

            /// One line on what it is.
            pub fn meaning(self) -> &'static str {
                match self {
                    $(Feature::$structure => $structure_meaning,)*
                    $(Feature::$refinement => $refinement_meaning,)*
                }
            }

            /// Without a structure, a scene would be another scene, so the host refuses to run it. Without
            /// any other feature it is only rougher, and runs with a notice.
            pub fn is_structure(self) -> bool {
                matches!(self, $(Feature::$structure)|*)
            }
        }
    };
}

features! {
    structures {
        Circle "circle" "Circles.",
        Polygon "polygon" "Convex polygons, boxes among them.",
        StaticPolygon "polygon.static" "Polygons on static bodies; implied by `polygon`.",
        RoundedPolygon "polygon.rounded" "Polygons with a radius.",
        Capsule "capsule" "Capsules.",
        StaticCapsule "capsule.static" "Capsules on static bodies; implied by `capsule`.",
        Segment "segment" "Two-sided segments, of which chains are made.",
        StaticSegment "segment.static" "Segments on static bodies; implied by `segment`.",
        Compound "compound" "Moving bodies with several shapes, or with a circle off their centre.",
        Kinematic "kinematic" "Bodies that follow their own velocity.",
        Sensor "sensor" "Shapes that report overlaps and push nothing.",
        FilterMask "filter.mask" "Categories and masks.",
        FilterGroup "filter.group" "Groups whose shapes never meet.",
        Distance "distance" "Distance joints: rods.",
        DistanceLimit "distance.limit" "Ropes.",
        DistanceSpring "distance.spring" "Springs between two points.",
        DistanceMotor "distance.motor" "Winches.",
        Revolute "revolute" "Hinges.",
        RevoluteLimit "revolute.limit" "Limits on hinges.",
        RevoluteSpring "revolute.spring" "Springs on hinges.",
        RevoluteMotor "revolute.motor" "Motors on hinges.",
        Prismatic "prismatic" "Sliders.",
        PrismaticLimit "prismatic.limit" "Limits on sliders.",
        PrismaticSpring "prismatic.spring" "Springs on sliders.",
        PrismaticMotor "prismatic.motor" "Motors on sliders.",
        Weld "weld" "Welds.",
        WeldSpring "weld.spring" "Welds that bend.",
        Wheel "wheel" "Wheel joints.",
        WheelLimit "wheel.limit" "Limits on a wheel's travel.",
        WheelSpring "wheel.spring" "Suspension.",
        WheelMotor "wheel.motor" "Driven wheels.",
        Gear "gear" "Gears between two hinges that are each fixed to the world or a static body.",
        GearRack "gear.rack" "Gears with a slider.",
        GearCarried "gear.carried" "Gears whose hinges or sliders are between two moving bodies.",
        Pulley "pulley" "Pulleys.",
        MotorJoint "motor_joint" "Joints that drive one body to a pose relative to another.",
        FrictionJoint "friction_joint" "Joints that resist all relative motion.",
        OneWay "one_way" "Shapes that are solid from one side.",
        SurfaceSpeed "surface_speed" "Belts: surfaces that move along their outline.",
    }
    refinements {
        Rotation "rotation" "Contacts, joints and pushes turn bodies.",
        Friction "friction" "Coulomb friction, mixed by the geometric mean.",
        RollingResistance "rolling_resistance" "A torque against rolling, mixed by the maximum.",
        Restitution "restitution" "Bounce, mixed by the maximum.",
        BounceThreshold "bounce_threshold" "No bounce below the world's threshold.",
        Damping "damping" "Linear and angular damping for each body.",
        GravityScale "gravity_scale" "A multiple of gravity for each body.",
        FixedRotation "fixed_rotation" "Bodies that never turn.",
        Sleep "sleep" "Resting bodies fall asleep, and wake when disturbed.",
        ContinuousStatic "ccd.static" "Nothing passes through static bodies.",
        ContinuousBullet "ccd.bullet" "Bullets do not pass through moving bodies.",
        ContactEvents "events.contact" "Reports when solid shapes begin and cease to touch.",
        ContactPoints "output.contacts" "Reports contact points on request.",
        JointReactions "output.reactions" "Reports joint reactions on request.",
        Snapshots "snapshots" "The engine can go back to an earlier moment, and repeat the run from there bit for bit.",
        Threads "threads" "A step can use several threads.",
    }
}

impl Feature {
    /// The feature of that name, if this version knows it.
    pub fn named(name: &str) -> Option<Feature> {
        Feature::ALL.iter().copied().find(|feature| feature.name() == name)
    }

    /// The wider feature whose claim covers this one.
    pub fn implied_by(self) -> Option<Feature> {
        match self {
            Feature::StaticPolygon => Some(Feature::Polygon),
            Feature::StaticCapsule => Some(Feature::Capsule),
            Feature::StaticSegment => Some(Feature::Segment),
            _ => None,
        }
    }
}

impl std::fmt::Display for Feature {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(self.name())
    }
}
