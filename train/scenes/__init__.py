"""Seeded pictures and videos of rendered turbines, with exact hub masks.

The shapes of hub, nacelle, blades and tower vary, as do paint, dirt, light, background and viewpoint. Every
rotor has three blades. For the defect networks, sound hubs also get hardware, neat openings and climbers on
ropes, so that these are not taken for damage, and broken ones get a torn hole, a lost panel or nose, a
hanging hatch or a snapped blade. A seed always gives the same picture.

    scene.render_scene        a whole picture and its mask
    cutout.render_cutout      a turbine to lay over any picture, with its labels
    cutout.render_outfitted   the same, with hardware and any break
    orbit.Orbit.shot          one picture of an inspection, with its pose and defects
    flyby.Flyby               a fly-by's frames
    pool.write_pool           the training pool
    clip.write_clip           a fly-by as NAME.mp4, its masks as NAME.hub.mkv, and the hub's and the defect's
                              boxes as NAME.csv, which are zeros when out of sight
"""
